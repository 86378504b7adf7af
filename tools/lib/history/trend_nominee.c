/* Picks the young rises that are worth measuring in pairs. Pairs decide, so it asks far less than a rise must
 * show to fail a night by itself. */
#include <math.h>

#include "history/trend.h"
#include "history/trend_runs.h"

enum { MOST_RUNS = 4, CALM_RUNS = 5, LEAST_RUNS_TO_DROP_ONE = 4 };

#define LEAST_STRENGTH 2.5
/* A series that repeats one value has no noise to divide by. */
#define LEAST_NOISE_SHARE 0.05

/* A gain's point holds the level before the gain, and to lose the gain is a rise too. */
static double level_before(const struct trend *trend, const double *costs, size_t run) {
    const struct trend_point *point = &trend->points[run];
    if (point->verdict != VERDICT_FASTER || point->since == run)
        return point->level;
    return runs_median(costs, run_before(run, LEVEL_RUNS, point->since), run);
}

/* The spread of the runs from `first` to just before `end`, without the slowest. */
static double spread_but_slowest(const double *costs, size_t first, size_t end) {
    double slowest = -INFINITY, second = -INFINITY;
    for (size_t run = first; run < end; run++) {
        second = fmax(second, fmin(slowest, costs[run]));
        slowest = fmax(slowest, costs[run]);
    }
    return second - runs_lowest(costs, first, end);
}

/* In a short history a few real steps pass for noise. The whole spread of the last runs still bounds it. In a
 * very short one so does a single disturbed run, which would keep even a tripled time from being measured. */
static double noise_before(const struct trend *trend, const double *costs, size_t run) {
    const double noise = trend->points[run].noise;
    if (run >= LEAST_RUNS_TO_DROP_ONE && run <= LEVEL_RUNS)
        return fmin(noise, spread_but_slowest(costs, run_before(run, CALM_RUNS, 0), run));
    if (run < CALM_RUNS)
        return noise;
    return fmin(noise, runs_highest(costs, run - CALM_RUNS, run) - runs_lowest(costs, run - CALM_RUNS, run));
}

/* The runs of a confirmed rise are the rise's to answer for. A series' first runs say too little of its noise
 * to nominate by, but a rise that began among them and still reads suspect would otherwise become its level.
 */
static size_t first_unclaimed(const struct trend *trend, size_t count) {
    if (trend->count)
        return trend->items[trend->count - 1].confirmed + 1;
    const struct trend_point *newest = count ? &trend->points[count - 1] : NULL;
    const bool began_early = newest && newest->verdict == VERDICT_SUSPECT && newest->since < TREND_LEAST_RUNS;
    return began_early ? newest->since : TREND_LEAST_RUNS;
}

bool trend_nominate(const struct trend *trend, const double *costs, size_t count, size_t first_unchecked,
                    struct tolerance tolerance, struct nominee *out) {
    const size_t unclaimed = first_unclaimed(trend, count);
    const size_t earliest = first_unchecked > unclaimed ? first_unchecked : unclaimed;
    struct nominee best = {.strength = LEAST_STRENGTH};
    for (size_t since = run_before(count, MOST_RUNS, earliest); since < count; since++) {
        const double before = level_before(trend, costs, since), after = runs_median(costs, since, count);
        /* A rise begins with a slow run, and one that has gone again is not worth pairs. */
        const bool shows = fmin(costs[since], costs[count - 1]) > (before + after) / 2;
        const double noise = fmax(noise_before(trend, costs, since), LEAST_NOISE_SHARE * tolerance.worse);
        const double strength = (after - before) / noise * sqrt((double)(count - since));
        if (shows && after - before > tolerance.worse && strength > best.strength)
            best = (struct nominee){since, before, after, strength};
    }
    if (best.since)
        *out = best;
    return best.since != 0;
}
