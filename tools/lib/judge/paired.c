#include "judge/paired.h"

#include <math.h>

#include "judge/pair_samples.h"
#include "judge/suite_review.h"

/* A head that the deadline stopped this far beyond the time that it should take was hanging. */
#define HANG_FACTOR 3.0
#define HANG_SLACK_SECONDS 1.0

struct map paired_base_units(struct arena *arena, const struct plan *plan) {
    struct map by_id = {.arena = arena};
    EACH (unit, &plan->paired.base_units)
        map_add(&by_id, unit->key.id, unit);
    return by_id;
}

struct terms paired_terms(const struct plan *plan, const struct map *base_units, const struct unit *unit,
                          struct number asked_threshold) {
    const struct unit *old = plan->paired.has_base ? map_get(base_units, unit->key.id) : unit;
    const struct policy policy = {.threshold =
                                      asked_threshold.known ? asked_threshold : plan->paired.threshold};
    bool comparable = old && !old->skip && text_equal(old->key.revision, unit->key.revision);
    return (struct terms){comparable ? old : NULL, old, threshold_for(&policy, old ? &old->key : NULL)};
}

static size_t good_rows(const struct attempt *attempt) {
    size_t count = 0;
    EACH (row, &attempt->rows)
        count += row->status == STATUS_OK;
    return count;
}

/* One failure may be chance. But a hang is too dear to sit through twice. */
static bool base_is_broken(const struct pairing *pairing) {
    if (!pairing->count)
        return false;
    const struct attempt_pair *last = &pairing->items[pairing->count - 1];
    return last->base.ending == STATUS_TIMEOUT ||
           (pairing->count > 1 && !good_rows(&last->base) && !good_rows(&last[-1].base));
}

bool paired_is_done(const struct plan *plan, const struct terms *terms, const struct pairing *pairing) {
    if (!terms->base || pairing->count >= (size_t)plan->paired.pairs || base_is_broken(pairing))
        return true;
    if (pairing->count < LEAST_PAIRS || pairing->count % 2) /* only both orders together cancel drift */
        return false;
    struct arena scratch = {0};
    struct sample_table table = samples_of(&scratch, pairing);
    const struct policy policy = {.metrics = plan->paired.metrics};
    bool settled = true;
    EACH (each, &table) {
        struct series_pairs *samples = *each;
        const struct row *line = samples->lines.items[0].head;
        bool gated = policy_gates(&policy, line->metric, samples->leads);
        if (!settled || !gated || !line->better)
            continue;
        struct pair_estimate estimate = pair_estimate_of(samples->items, samples->count);
        settled = pair_is_settled(&estimate, tolerance_of(terms->threshold, terms->threshold, line->better));
    }
    arena_free(&scratch);
    return settled;
}

struct judged_unit {
    struct terms terms;
    struct sample_table samples;
    double process_estimate;
};

struct pair_context {
    struct arena *arena;
    const struct plan *plan;
    const struct lineage *lineage;
    const struct outcome *outcomes;
    struct judged_unit *units; /* one for each outcome */
    size_t series_count;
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
            judge_values(arena, finding, subject->base, terms->threshold, terms->threshold, VERDICT_FASTER);
        else if (!judge_incomparable(arena, finding, subject->base))
            finding_set_uncompared(finding, "no pair has a usable value from both sides");
    } else if (base->ending != STATUS_OK) {
        finding->reason = arena_printf(arena, "in the base, %s: %s", status_names[base->ending], cause);
    }
}

/* Noise may leave a series undecided. But one that did not get its pairs has not been compared at all. */
static void tell_undecided(const struct pair_context *run, struct finding *finding,
                           const struct outcome *outcome) {
    const struct terms *terms = &run->units[outcome - run->outcomes].terms;
    const struct pairing *pairing = &outcome->pairing;
    bool had_all_pairs = pairing->count >= (size_t)run->plan->paired.pairs;
    const char *cause = NULL;
    if (!had_all_pairs && base_is_broken(pairing))
        cause = "the base broke after";
    else if (!status_is_fine(outcome->result.status))
        cause = "its unit broke after";
    else if (!paired_is_done(run->plan, terms, pairing))
        cause = "out of time after";
    else if (2 * (size_t)finding->pairs <= pairing->count || finding->pairs < LEAST_PAIRS)
        cause = "both sides measured it in only";
    finding->uncompared = cause != NULL;
    if (!cause)
        cause = had_all_pairs ? "too noisy to decide in" : "its unit was settled on other terms after";
    finding->reason =
        arena_printf(run->arena, "%s %d pair%s", cause, finding->pairs, plural((size_t)finding->pairs));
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
    struct pair_estimate estimate = pair_estimate_of(samples->items, samples->count);
    struct tolerance tolerance = tolerance_of(unit->terms.threshold, unit->terms.threshold, row->better);
    bool had_all_pairs = outcome->pairing.count >= (size_t)run->plan->paired.pairs;
    const struct row *base = subject->base ? subject->base : samples->lines.items[0].base;
    double margin = row->better == BETTER_HIGHER ? -pair_margin(&estimate) : pair_margin(&estimate);
    finding->verdict = pair_verdict(&estimate, tolerance, run->series_count, had_all_pairs);
    finding->pairs = estimate.count;
    finding->base = (struct number){base->value.value * unit_factor(base->unit, row->unit), true};
    finding->change = cost_to_change(estimate.mean, row->better);
    if (isfinite(margin)) {
        finding->low = cost_to_change(estimate.mean - margin, row->better);
        finding->high = cost_to_change(estimate.mean + margin, row->better);
    }
    if (finding->verdict == VERDICT_INCONCLUSIVE)
        tell_undecided(run, finding, outcome);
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
            if (good_rows(&pair->base) > good_rows(attempt))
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
    double usual = base_was_timed ? base->seconds : run->units[outcome - run->outcomes].process_estimate;
    return head->out_of_time && (!head->number || head->seconds < HANG_FACTOR * usual + HANG_SLACK_SECONDS);
}

void judge_pairs(struct judgement *judgement, const struct run_index *head, const struct plan *plan,
                 const struct policy *policy) {
    struct arena *arena = judgement->arena;
    const struct outcomes *outcomes = &head->record->outcomes;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    struct pair_context run = {
        arena, plan, &lineage, outcomes->items, ARENA_ARRAY(arena, struct judged_unit, outcomes->count), 0};
    struct map base_units = paired_base_units(arena, plan);
    size_t index = 0;
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units) {
            run.units[index] = (struct judged_unit){paired_terms(plan, &base_units, unit, policy->threshold),
                                                    samples_of(arena, &outcomes->items[index].pairing),
                                                    unit->estimate_seconds / unit_processes(unit)};
            index++;
        }
    EACH (group, head)
        EACH (line, &(*group)->measured)
            run.series_count += policy_gates(policy, (*line)->metric, *line == (*group)->lead);
    run.series_count = run.series_count ? run.series_count : 1;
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
