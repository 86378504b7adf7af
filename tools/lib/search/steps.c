#include "search/steps.h"

#include <math.h>

#include "base/quantile.h"

enum {
    MOST_PAIRS_OF_A_BUILD = 32,
    RUNS_TO_SHOW_A_BREAK = 2, /* one failure may be chance */
};

/* A nominee that rose by this much is seldom cleared by a few pairs. */
#define LARGE_RISE 0.3

/* The share of the differences that is left out at each end. */
#define TRIMMED_SHARE 0.2

/* For normal noise, this quantile of the distances from the middle is one standard deviation. */
#define ONE_DEVIATION_QUANTILE 0.68

struct search_step *step_find(const struct search *search, const char *base, const char *head, bool is_test) {
    EACH (step, &search->suspect->incident.evidence.steps)
        if (step->is_test == is_test && text_equal(step->base, base) && text_equal(step->head, head))
            return step;
    return NULL;
}

const char *why_unfit(const struct search *search, const char *commit) {
    EACH (unfit, &search->suspect->incident.evidence.unfit)
        if (text_equal(unfit->commit, commit))
            return unfit->reason;
    return NULL;
}

double sample_difference(const struct pair_sample *sample, bool by_best) {
    const struct pair_costs *costs = by_best ? &sample->best : &sample->value;
    return costs->head - costs->base;
}

struct step_level step_level(const struct search_step *step, bool by_best) {
    const size_t count = step->samples.count;
    struct step_level level = {0};
    if (!count)
        return level;
    struct arena scratch = {0};
    double *values = ARENA_ARRAY(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = sample_difference(&step->samples.items[i], by_best);
    sort_numbers(values, count);
    const size_t trimmed = count < 3 ? 0 : (size_t)fmax(1, floor(TRIMMED_SHARE * (double)count));
    for (size_t i = trimmed; i < count - trimmed; i++)
        level.mean += values[i] / (double)(count - 2 * trimmed);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - level.mean);
    sort_numbers(values, count);
    level.noise = quantile_of_sorted(values, count, ONE_DEVIATION_QUANTILE);
    arena_free(&scratch);
    return level;
}

/* A `setup` that failed is tried again only by another build. */
static struct pair_result test_for_break(const struct search_step *step, bool is_in_setup) {
    struct pair_result result = {.ruling = PAIRS_SAME, .estimate.count = (int)step->samples.count};
    EACH (sample, &step->samples)
        if (sample_difference(sample, false) <= 0)
            return result;
    const int runs = is_in_setup ? step->samples.items[step->samples.count - 1].build : result.estimate.count;
    result.ruling = runs >= RUNS_TO_SHOW_A_BREAK ? PAIRS_SLOWER
                    : is_in_setup                ? PAIRS_BUILD_AGAIN
                                                 : PAIRS_GO_ON;
    return result;
}

double suspected_cost(const struct incident *incident) {
    return cost_of(incident->after.value, incident->series.better) -
           cost_of(incident->before.value, incident->series.better);
}

bool starts_on_old_builds(const struct suspect *suspect) {
    return suspect->suspicion == SUSPICION_NOMINEE && suspected_cost(&suspect->incident) < log1p(LARGE_RISE);
}

struct pair_result step_test(const struct search *search, const struct search_step *step, double least,
                             double false_alarm) {
    if (!step || !step->samples.count)
        return (struct pair_result){.ruling = PAIRS_GO_ON};
    if (search->suspect->incident.kind == INCIDENT_BROKEN)
        return test_for_break(step, search->suspect->broke_in_setup);
    /* A gain is of no interest here, so none is waited for. */
    struct pair_rules rules = pair_rules_of((struct tolerance){least, INFINITY}, false_alarm);
    rules.most_pairs = MOST_PAIRS_OF_A_BUILD;
    /* An incremental build may be stale, so however slow it is, one from nothing must repeat that. */
    if (starts_on_old_builds(search->suspect))
        rules.gross = INFINITY;
    return pair_test(step->samples.items, step->samples.count, &rules);
}

struct paired_change step_change(const struct search *search, const struct pair_estimate *estimate) {
    const struct incident *incident = &search->suspect->incident;
    const enum direction better = incident->series.better;
    struct paired_change change = {.pairs = estimate->count};
    if (incident->kind == INCIDENT_BROKEN || !estimate->count)
        return change;
    const double margin = better == BETTER_HIGHER ? -pair_margin(estimate) : pair_margin(estimate);
    change.change = cost_to_change(estimate->mean, better);
    if (isfinite(margin)) {
        change.low = cost_to_change(estimate->mean - margin, better);
        change.high = cost_to_change(estimate->mean + margin, better);
    }
    return change;
}
