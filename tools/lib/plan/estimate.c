#include "plan/estimate.h"

#include <math.h>

#include "base/quantile.h"
#include "model/limits.h"

#define HIGH_QUANTILE 0.9
#define RECORD_MARGIN 1.05
#define SHORTEST_ESTIMATE 0.001

static size_t gather(double *seconds, const struct observations *evidence, bool complete_only) {
    size_t count = 0;
    for (size_t i = 0; i < evidence->count; i++)
        if (evidence->items[i].complete || !complete_only)
            seconds[count++] = evidence->items[i].seconds;
    return count;
}

/* By nearest rank, and never below the newest value: last night's jump may be the new level. */
static double high_value(const struct observations *evidence, bool complete_only) {
    double seconds[RECENT_OBSERVATIONS];
    size_t count = gather(seconds, evidence, complete_only);
    if (!count)
        return 0;
    double newest = seconds[0];
    sort_numbers(seconds, count);
    return fmax(fmax(newest, SHORTEST_ESTIMATE), seconds[(size_t)ceil(HIGH_QUANTILE * (double)count) - 1]);
}

struct estimate estimate_from(const struct observations *evidence, double declared) {
    struct estimate estimate = {declared, ESTIMATE_DECLARED, high_value(evidence, true)};
    if (estimate.measured > 0)
        estimate = (struct estimate){estimate.measured, ESTIMATE_MEASURED, estimate.measured};
    double at_least = high_value(evidence, false);
    if (at_least > estimate.seconds)
        estimate = (struct estimate){at_least, ESTIMATE_AT_LEAST, estimate.measured};
    return estimate;
}

/* Growth that began lately, or comes in steps, sets one record after another. Noise falls back between them,
 * and one step sets only one. Returns the seconds for each run since the last before those records, or 0. */
static double pace_of_records(const double *newest_first, size_t count) {
    size_t records = 0, runs = 0;
    double highest = fmax(newest_first[count - 1], newest_first[count - 2]), start = 0;
    for (size_t age = count - 2; age > 0; age--) {
        const double seconds = newest_first[age - 1];
        if (seconds > RECORD_MARGIN * highest && records++ == 0) {
            start = highest;
            runs = age;
        }
        if (records && RECORD_MARGIN * seconds < highest)
            records = 0;
        highest = fmax(highest, seconds);
    }
    return records >= 2 ? (highest - start) / (double)runs : 0;
}

double estimate_growth(const struct observations *evidence) {
    double seconds[RECENT_OBSERVATIONS];
    size_t count = gather(seconds, evidence, true), half = count / 2;
    if (half < 2)
        return 0;
    const double by_records = pace_of_records(seconds, count) * (double)(count - half);
    double *newer = seconds, *older = seconds + count - half;
    sort_numbers(newer, half);
    sort_numbers(older, half);
    double before = quantile_of_sorted(older, half, 0.5);
    return fmax(by_records, newer[0] > before ? quantile_of_sorted(newer, half, 0.5) - before : 0);
}

double estimate_growth_per_run(const struct observations *evidence) {
    double seconds[RECENT_OBSERVATIONS];
    const size_t count = gather(seconds, evidence, true), runs_apart = count - count / 2;
    return count ? estimate_growth(evidence) / (double)runs_apart : 0;
}

void estimate_units(struct units *units, const struct durations *history) {
    EACH (unit, units) {
        const struct unit_durations *past = durations_of_unit(history, &unit->key);
        if (unit->skip) {
            unit->estimate_seconds = 0;
        } else if (past) {
            struct estimate estimate = estimate_from(durations_evidence(past), unit->estimate_seconds);
            unit->estimate_seconds = estimate.seconds;
            unit->estimate_source = estimate.source;
            unit->turn = past->turn;
            /* Not from the lower bounds, or a hang would triple its own limit every night. */
            if (unit->timeout_seconds == 0 && estimate.measured > 0)
                unit->timeout_seconds = timeout_after(estimate.measured);
        }
    }
}
