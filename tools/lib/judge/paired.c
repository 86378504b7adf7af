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
    struct number threshold = old && old->key.threshold.known ? old->key.threshold
                              : asked_threshold.known         ? asked_threshold
                                                              : plan->paired.threshold;
    bool comparable = old && !old->skip && text_equal(old->key.revision, unit->key.revision);
    return (struct terms){comparable ? old : NULL, old,
                          threshold.known ? threshold.value : DEFAULT_THRESHOLD};
}

static bool measured_anything(const struct attempt *attempt) {
    EACH (row, &attempt->rows)
        if (row->status == STATUS_OK)
            return true;
    return false;
}

/* One failure may be chance. But a hang is too dear to sit through twice. */
static bool base_is_broken(const struct pairing *pairing) {
    if (!pairing->count)
        return false;
    const struct attempt_pair *last = &pairing->items[pairing->count - 1];
    return last->base.ending == STATUS_TIMEOUT ||
           (pairing->count > 1 && !measured_anything(&last->base) && !measured_anything(&last[-1].base));
}

bool paired_is_done(const struct plan *plan, const struct terms *terms, const struct pairing *pairing) {
    if (!terms->base || pairing->count >= (size_t)plan->paired.pairs || base_is_broken(pairing))
        return true;
    if (pairing->count < LEAST_PAIRS || pairing->count % 2) /* only both orders together cancel drift */
        return false;
    struct arena scratch = {0};
    struct sample_table table = samples_of(&scratch, pairing);
    bool settled = true;
    EACH (each, &table) {
        struct samples *samples = *each;
        const struct strings *metrics = &plan->paired.metrics;
        bool gated = metrics->count ? strings_contain(metrics, samples->head->metric) : samples->leads;
        if (!settled || !gated || !samples->head->better)
            continue;
        struct pair_estimate estimate = pair_estimate_of(samples->items, samples->count);
        settled = pair_is_settled(&estimate,
                                  tolerance_of(terms->threshold, terms->threshold, samples->head->better));
    }
    arena_free(&scratch);
    return settled;
}

struct judged_unit {
    struct terms terms;
    struct sample_table samples;
    double process_estimate;
};

struct referee {
    struct arena *arena;
    const struct plan *plan;
    const struct outcome *outcomes;
    struct judged_unit *units; /* one for each outcome */
    size_t series_count;
};

static void tell_no_pairs(struct arena *arena, struct finding *finding, const struct subject *subject,
                          const struct terms *terms) {
    const struct attempt *base = &subject->group->outcome->pairing.base;
    if (!terms->old || terms->old->skip) {
        finding->reason = terms->old ? "the base's suite skips it" : "the base's suite does not have it";
    } else if (!terms->base) {
        finding->kind = FOUND_INCOMPARABLE;
        finding->reason =
            why_incomparable(arena, &(struct row){.revision = terms->old->key.revision}, &finding->row);
    } else if (!base->unit || base->interrupted || base->out_of_time) {
        finding->kind = FOUND_INCONCLUSIVE;
        finding->reason = "the job ended before one whole pair";
    } else if (subject->base) {
        finding->reason = why_incomparable(arena, subject->base, &finding->row);
        finding->kind = finding->reason ? FOUND_INCOMPARABLE : FOUND_INCONCLUSIVE;
        if (!finding->reason)
            finding->reason = why_no_cost(&finding->row) ? why_no_cost(&finding->row)
                                                         : "no pair has a usable value from both sides";
    } else if (base->ending != STATUS_OK) {
        finding->reason = arena_printf(arena, "in the base, %s: %s", status_names[base->ending],
                                       base->reason ? base->reason : "no reason was recorded");
    }
}

static const char *why_undecided(const struct referee *referee, const struct outcome *outcome,
                                 const struct pair_estimate *estimate) {
    const struct terms *terms = &referee->units[outcome - referee->outcomes].terms;
    size_t tried = outcome->pairing.count;
    const char *cause = tried >= (size_t)referee->plan->paired.pairs ? "too noisy to decide in"
                        : base_is_broken(&outcome->pairing)          ? "the base broke after"
                        : !status_is_fine(outcome->verdict.status)   ? "its unit broke after"
                        : paired_is_done(referee->plan, terms, &outcome->pairing)
                            ? "its unit was settled on other terms after"
                            : "out of time after";
    return arena_printf(referee->arena, "%s %d pair%s", cause, estimate->count,
                        plural((size_t)estimate->count));
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    const struct referee *referee = context;
    const struct outcome *outcome = subject->group->outcome;
    const struct judged_unit *unit = &referee->units[outcome - referee->outcomes];
    const struct row *row = &finding->row;
    struct samples *samples = map_get(&unit->samples.by_series, series_in_unit(referee->arena, row));
    if (!samples) {
        tell_no_pairs(referee->arena, finding, subject, &unit->terms);
        return;
    }
    struct pair_estimate estimate = pair_estimate_of(samples->items, samples->count);
    struct tolerance tolerance = tolerance_of(unit->terms.threshold, unit->terms.threshold, row->better);
    bool had_all_pairs = outcome->pairing.count >= (size_t)referee->plan->paired.pairs;
    const struct row *base = subject->base ? subject->base : samples->base;
    double margin = row->better == BETTER_HIGHER ? -pair_margin(&estimate) : pair_margin(&estimate);
    finding->kind = pair_verdict(&estimate, tolerance, referee->series_count, had_all_pairs);
    finding->pairs = estimate.count;
    finding->base = (struct number){base->value.value * unit_factor(base->unit, row->unit), true};
    finding->change = cost_to_change(estimate.mean, row->better);
    if (isfinite(margin)) {
        finding->low = cost_to_change(estimate.mean - margin, row->better);
        finding->high = cost_to_change(estimate.mean + margin, row->better);
    }
    if (finding->kind == FOUND_INCONCLUSIVE)
        finding->reason = why_undecided(referee, outcome, &estimate);
    const char *mismatch = finding->kind == FOUND_SAME ? NULL : why_incomparable(referee->arena, base, row);
    if (mismatch) {
        finding->kind = FOUND_INCOMPARABLE;
        finding->reason = mismatch;
    } else if (finding->kind != FOUND_INCONCLUSIVE) {
        doubt_direction(finding);
    }
}

static struct sheet base_sheet(struct arena *arena, const struct record *head) {
    struct record *record = ARENA_NEW(arena, struct record);
    EACH (outcome, &head->outcomes) {
        struct outcome base = *outcome;
        if (!outcome->pairing.base.unit)
            continue;
        base.attempt = pairing_pool(arena, &outcome->pairing, &outcome->pairing.base);
        LIST_PUSH(arena, &record->outcomes, base);
    }
    return sheet_of(arena, record);
}

/* A unit that the deadline left no time for says nothing against the head. */
static bool ran_out_of_time(const struct referee *referee, const struct outcome *outcome) {
    const struct attempt *head = &outcome->attempt, *base = &outcome->pairing.base;
    bool base_was_timed =
        base->number && !base->interrupted && (base->ending == STATUS_OK || base->ending == STATUS_TIMEOUT);
    double usual =
        base_was_timed ? base->seconds : referee->units[outcome - referee->outcomes].process_estimate;
    return head->out_of_time && (!head->number || head->seconds < HANG_FACTOR * usual + HANG_SLACK_SECONDS);
}

void judge_pairs(struct judgement *judgement, const struct sheet *head, const struct plan *plan,
                 const struct policy *policy) {
    struct arena *arena = judgement->arena;
    const struct outcomes *outcomes = &head->record->outcomes;
    struct referee referee = {arena, plan, outcomes->items,
                              ARENA_ARRAY(arena, struct judged_unit, outcomes->count), 0};
    struct map base_units = paired_base_units(arena, plan);
    size_t index = 0;
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units) {
            referee.units[index] =
                (struct judged_unit){paired_terms(plan, &base_units, unit, policy->threshold),
                                     samples_of(arena, &outcomes->items[index].pairing),
                                     unit->estimate_seconds / unit_processes(unit)};
            index++;
        }
    EACH (group, head)
        referee.series_count += gated_lines(arena, *group, policy).count;
    struct sheet base = base_sheet(arena, head->record);
    judgement->baseline = AGAINST_PAIRS;
    match_series(judgement, head, &base, policy, judge_series, &referee);
    EACH (finding, judgement)
        if (finding->kind == FOUND_BROKEN && finding->outcome &&
            ran_out_of_time(&referee, finding->outcome) && finding->row.status != STATUS_INCORRECT &&
            finding->row.status != STATUS_FAILED) {
            finding->kind = FOUND_INCONCLUSIVE;
            finding->reason = arena_printf(arena, "out of time: %s", finding->outcome->attempt.reason);
        }
    review_suites(judgement, plan);
    EACH (finding, judgement)
        if (finding->kind == FOUND_REMOVED)
            JUDGEMENT_ADD(judgement, review, "%s is no longer measured.", row_label(arena, &finding->row));
}
