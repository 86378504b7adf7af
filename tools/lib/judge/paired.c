#include "judge/paired.h"

#include <math.h>

#include "judge/pair_terms.h"
#include "judge/suite_review.h"

/* A head that the deadline stopped this far beyond the time that it should take was hanging. */
#define HANG_FACTOR 3.0
#define HANG_SLACK_SECONDS 1.0

struct judged_unit {
    struct terms terms;
    struct sample_table samples;
    double false_alarm; /* of each of its series */
    bool is_done;       /* the runner had no more to measure, going by the plan's own terms */
    bool is_over;       /* that, or its latest build has had its planned pairs */
};

struct pair_context {
    struct arena *arena;
    const struct plan *plan;
    const struct lineage *lineage;
    const struct outcome *outcomes;
    struct judged_unit *units; /* one for each outcome */
};

static void tell_no_pairs(const struct pair_context *run, struct finding *finding,
                          const struct subject *subject, const struct terms *terms) {
    struct arena *arena = run->arena;
    const struct attempt *base = &subject->group->outcome->pairing.base;
    const char *cause = base->reason ? base->reason : "no reason was recorded";
    if (!terms->old && run->plan->paired.base_fault) {
        finding_set_uncompared(finding, run->plan->paired.base_fault);
        finding->base_at_fault = true;
    } else if (!terms->old || terms->old->skip) {
        finding->reason = terms->old ? "the base's suite skips it" : "the base's suite does not have it";
    } else if (!terms->base) {
        judge_incomparable(arena, finding, &(struct row){.revision = terms->old->key.revision});
    } else if (!base->unit || base->interrupted || base->out_of_time) {
        finding_set_uncompared(finding, "the job ended before one whole pair");
    } else if (!base->number) {
        finding_set_uncompared(finding, arena_printf(arena, "the base was not run: %s", cause));
        finding->base_at_fault = true;
    } else if (subject->base) {
        if (why_no_cost(&finding->row) || why_no_cost(subject->base))
            judge_values(arena, finding, subject->base, subject->threshold, subject->threshold,
                         VERDICT_FASTER);
        else if (!judge_incomparable(arena, finding, subject->base))
            finding_set_uncompared(finding, "no pair has a usable value from both sides");
    } else if (base->ending != STATUS_OK) {
        finding->reason = arena_printf(arena, "in the base, %s: %s", status_names[base->ending], cause);
    }
}

static const char *pairs_in_words(struct arena *arena, const char *words, int count) {
    return arena_printf(arena, "%s %d pair%s", words, count, plural((size_t)count));
}

/* Why the series did not get the pairs that it needed, or NULL if it did. */
static const char *why_cut_short(const struct pair_context *run, const struct outcome *outcome,
                                 const struct series_pairs *series, const struct pair_result *result) {
    struct arena *arena = run->arena;
    const struct judged_unit *unit = &run->units[outcome - run->outcomes];
    const struct pairing *pairing = &outcome->pairing;
    const bool wants_more = result->ruling == PAIRS_GO_ON || result->ruling == PAIRS_BUILD_AGAIN;
    const int count = (int)series->count;
    if (wants_more && pairing_base_is_broken(pairing))
        return pairs_in_words(arena, "the base broke after", count);
    if (!status_is_fine(outcome->result.status))
        return pairs_in_words(arena, "its unit broke after", count);
    if (result->ruling == PAIRS_BUILD_AGAIN && pairing->rebuild_fault)
        return pairing->rebuild_fault;
    if (wants_more && !unit->is_done)
        return pairs_in_words(arena, "out of time after", count);
    if (wants_more || 2 * series->count <= pairing->count)
        return pairs_in_words(arena, "both sides measured it in only", count);
    return NULL;
}

/* Noise may leave a series undecided. But one that did not get its pairs has not been compared at all. */
static void tell_undecided(const struct pair_context *run, struct finding *finding,
                           const struct series_pairs *series, const struct pair_result *result,
                           double threshold) {
    const struct judged_unit *unit = &run->units[finding->outcome - run->outcomes];
    const size_t planned = terms_planned_pairs(&unit->terms);
    const int count = result->estimate.count;
    const char *cause = why_cut_short(run, finding->outcome, series, result);
    if (!cause && planned < LEAST_PAIRS && count < LEAST_PAIRS && result->estimate.mean > threshold)
        cause = pairs_in_words(run->arena, "it may be slower, and a job holds only", count);
    if (cause) {
        finding_set_uncompared(finding, cause);
        return;
    }
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->reason = pairs_in_words(run->arena,
                                     (size_t)count >= planned ? "too noisy to decide in"
                                                              : "its unit was settled on other terms after",
                                     count);
}

/* Says what a reader could not tell from the change and its interval. */
static void tell_basis(struct arena *arena, struct finding *finding, const struct series_pairs *series,
                       const struct pair_result *result) {
    const struct pair_estimate *estimate = &result->estimate;
    const struct number first = cost_to_change(result->first_mean, finding->row.better);
    const bool has_news = finding->verdict == VERDICT_SLOWER || finding->verdict == VERDICT_FASTER;
    if (result->build != series->items[0].build && first.known)
        finding_add_reason(arena, finding,
                           arena_printf(arena, "the first build gave %+.1f%%", 100 * first.value));
    else if (result->ruling == PAIRS_BUILD_AGAIN)
        finding_add_reason(arena, finding, "it was slower in its only build");
    if (has_news && estimate->by_best && series->iterations[SIDE_HEAD] > 0)
        finding_add_reason(arena, finding, "by best iterations, as the values are too noisy");
    else if (has_news && estimate->kept < estimate->count)
        finding_add_reason(arena, finding, pairs_in_words(arena, "by the calmest", estimate->kept));
}

static struct pair_result test_series(const struct pair_context *run, const struct outcome *outcome,
                                      const struct series_pairs *series, struct pair_rules rules) {
    const struct judged_unit *unit = &run->units[outcome - run->outcomes];
    const bool has_enough =
        series->count >= LEAST_PAIRS || series->count >= terms_planned_pairs(&unit->terms);
    if (unit->is_over && has_enough)
        rules.most_pairs = 0;
    struct pair_result result = series_pairs_test(series, &rules);
    /* On tighter terms than the plan's, a slowdown may show that the runner had no cause to build again. */
    const bool is_latest = result.build == pairing_latest_build(&outcome->pairing).build;
    if (result.ruling == PAIRS_BUILD_AGAIN && unit->is_done && is_latest &&
        !pairing_base_is_broken(&outcome->pairing)) {
        rules.builds = result.slower_builds;
        result = series_pairs_test(series, &rules);
    }
    return result;
}

/* A side may change its device or its direction in only some of its processes, so every pair is checked. */
static bool judge_conditions(const struct pair_context *run, struct finding *finding,
                             const struct series_pairs *samples) {
    const struct pairs *same_device = &run->lineage->same_device;
    EACH (lines, &samples->lines) {
        struct finding probe = {.row = *lines->head};
        struct row base = *lines->base;
        probe.row.device = device_name(same_device, probe.row.device);
        base.device = device_name(same_device, base.device);
        if (judge_incomparable(run->arena, &probe, &base)) {
            finding->verdict = probe.verdict;
            finding->reason = probe.reason;
            finding->uncompared = true;
            return false;
        }
    }
    return true;
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    const struct pair_context *run = context;
    const struct outcome *outcome = subject->group->outcome;
    const struct judged_unit *unit = &run->units[outcome - run->outcomes];
    struct row *row = &finding->row;
    struct series_pairs *samples = map_get(&unit->samples.by_series, series_in_unit(run->arena, row));
    if (!samples) {
        tell_no_pairs(run, finding, subject, &unit->terms);
        return;
    }
    if (!judge_conditions(run, finding, samples))
        return;
    const struct pair_rules rules = terms_rules(&unit->terms, samples, unit->false_alarm);
    const struct pair_result result = test_series(run, outcome, samples, rules);
    const struct pair_estimate *estimate = &result.estimate;
    const struct row *base = subject->base ? subject->base : samples->lines.items[0].base;
    const double margin = row->better == BETTER_HIGHER ? -pair_margin(estimate) : pair_margin(estimate);
    finding->pairs = estimate->count;
    finding->base = (struct number){base->value.value * unit_factor(base->unit, row->unit), true};
    finding->change = cost_to_change(estimate->mean, row->better);
    if (isfinite(margin)) {
        finding->low = cost_to_change(estimate->mean - margin, row->better);
        finding->high = cost_to_change(estimate->mean + margin, row->better);
    }
    if (result.ruling == PAIRS_SLOWER)
        finding->verdict = VERDICT_SLOWER;
    else if (result.ruling == PAIRS_FASTER)
        finding->verdict = VERDICT_FASTER;
    else if (result.ruling == PAIRS_SAME)
        finding->verdict = VERDICT_SAME;
    else
        tell_undecided(run, finding, samples, &result, rules.tolerance.worse);
    tell_basis(run->arena, finding, samples, &result);
}

/* What the base measured. If its last process failed, an earlier one still shows which series it has. */
static struct base_rows measured_by_base(const struct pair_context *run, const struct outcomes *outcomes) {
    struct arena *arena = run->arena;
    struct record *record = ARENA_NEW(arena, struct record);
    EACH (outcome, outcomes) {
        const struct unit *unit = run->units[outcome - outcomes->items].terms.base;
        const struct attempt *attempt = &outcome->pairing.base;
        if (!unit || !attempt->unit)
            continue;
        EACH (pair, &outcome->pairing)
            if (attempt_good_rows(&pair->base) > attempt_good_rows(attempt))
                attempt = &pair->base;
        LIST_PUSH(arena, &record->outcomes,
                  (struct outcome){.unit = unit->key,
                                   .node = outcome->node,
                                   .attempt = pairing_pool(arena, &outcome->pairing, attempt)});
    }
    struct run_index index = run_index_of(arena, record);
    return base_rows_of(arena, &index);
}

/* A unit that the deadline left no time for says nothing against the head. */
static bool ran_out_of_time(const struct pair_context *run, const struct outcome *outcome) {
    const struct attempt *head = &outcome->attempt, *base = &outcome->pairing.base;
    bool base_was_timed =
        base->number && !base->interrupted && (base->ending == STATUS_OK || base->ending == STATUS_TIMEOUT);
    const struct unit *unit = run->units[outcome - run->outcomes].terms.head;
    double usual = base_was_timed ? base->seconds : unit->estimate_seconds / unit_processes(unit);
    return head->out_of_time && (!head->number || head->seconds < HANG_FACTOR * usual + HANG_SLACK_SECONDS);
}

/* The runner went by the plan alone, and the command line may have other terms. */
static struct judged_unit replay_unit(struct arena *arena, const struct paired_gate *as_planned,
                                      const struct paired_gate *as_asked, const struct unit *unit,
                                      const struct pairing *pairing) {
    const struct terms planned = paired_terms(as_planned, unit);
    struct judged_unit judged = {.terms = paired_terms(as_asked, unit)};
    if (planned.base)
        samples_update(arena, &judged.samples, pairing, &planned.base->key, &unit->key);
    judged.false_alarm = terms_false_alarm(&judged.terms, &judged.samples);
    judged.is_done = terms_next_build(&planned, pairing, &judged.samples, false) == 0;
    judged.is_over = (judged.is_done && !pairing_base_is_broken(pairing)) ||
                     pairing_latest_build(pairing).pairs >= terms_planned_pairs(&planned);
    return judged;
}

void judge_pairs(struct judgement *judgement, const struct run_index *head, const struct plan *plan,
                 const struct policy *asked) {
    struct arena *arena = judgement->arena;
    const struct outcomes *outcomes = &head->record->outcomes;
    const struct paired_gate *as_planned = paired_gate_of(arena, plan, &(struct policy){0});
    const struct paired_gate *as_asked = paired_gate_of(arena, plan, asked);
    const struct policy *policy = &as_asked->policy;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    struct pair_context run = {arena, plan, &lineage, outcomes->items,
                               ARENA_ARRAY(arena, struct judged_unit, outcomes->count)};
    size_t index = 0;
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units) {
            run.units[index] =
                replay_unit(arena, as_planned, as_asked, unit, &outcomes->items[index].pairing);
            index++;
        }
    struct base_rows base = measured_by_base(&run, outcomes);
    judgement->baseline = AGAINST_PAIRS;
    match_series(judgement, &lineage, &base, policy, judge_series, &run);
    EACH (finding, judgement)
        if (finding->verdict == VERDICT_BROKEN && finding->outcome &&
            ran_out_of_time(&run, finding->outcome) && finding->row.status != STATUS_INCORRECT &&
            finding->row.status != STATUS_FAILED)
            finding_set_uncompared(finding,
                                   arena_printf(arena, "out of time: %s", finding->outcome->attempt.reason));
    review_sides(judgement, &head->record->jobs);
    review_suites(judgement, &lineage, plan);
    if (!policy->metrics.count)
        review_first_metrics(judgement, head, &base);
    EACH (finding, judgement)
        if (finding->verdict == VERDICT_REMOVED)
            JUDGEMENT_ADD(judgement, review, "%s is no longer measured.", row_label(arena, &finding->row));
}
