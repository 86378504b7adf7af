#include "history/trend.h"

#include <math.h>

#include "history/trend_rises.h"
#include "history/trend_runs.h"

/* Runs in a row that lie above their band. */
struct streak {
    size_t since; /* 0 if the newest run is within its band */
    double level, band;
    bool gradual;
};

/* One direction of change. That of the gains sees the costs negated. */
struct follower {
    struct rise_finder finder;
    struct streak streak;
};

static struct follower follower_of(struct arena *arena, const double *costs, const double *noises,
                                   size_t count, double threshold) {
    const struct rise_finder finder = {.arena = arena,
                                       .costs = costs,
                                       .noises = noises,
                                       .threshold = threshold,
                                       .levels = ARENA_ARRAY(arena, double, count),
                                       .settled_levels = ARENA_ARRAY(arena, double, count)};
    return (struct follower){.finder = finder};
}

static double band_at(const struct follower *follower, size_t now) {
    return runs_band(follower->finder.noises[now], follower->finder.threshold);
}

/* A streak keeps the level that it left, until it is confirmed, falls back or has had its week. */
static void advance(struct follower *follower, size_t now) {
    struct rise_finder *finder = &follower->finder;
    struct streak *streak = &follower->streak;
    rise_finder_advance(finder, now);
    const double cost = finder->costs[now];
    const bool is_waiting = streak->since > finder->floor && now < streak->since + WEEK;
    if (is_waiting && cost - streak->level > streak->band)
        return;
    *streak = (struct streak){.level = finder->levels[now], .band = band_at(follower, now)};
    if (cost - streak->level > streak->band)
        streak->since = now;
}

/* The newest gain while it is news and still shows, or else the streak. Its level is a cost again. */
static struct streak gain_at(const struct follower *gains, size_t now) {
    const struct rise *rise = rise_finder_highest(&gains->finder);
    struct streak gain = gains->streak;
    if (!gain.since && rise && now < rise->since + MEMORY_RUNS &&
        gains->finder.costs[now] >= rise->recovered_below)
        gain =
            (struct streak){rise->since, rise->before, rise->recovered_below - rise->before, rise->gradual};
    gain.level = -gain.level;
    return gain;
}

/* The level that the series had before its live rises and its suspect runs. Infinite if it has none. */
static double level_owed(const struct follower *losses) {
    const struct rise *lowest = rise_finder_lowest(&losses->finder);
    return fmin(lowest ? lowest->before : INFINITY, losses->streak.since ? losses->streak.level : INFINITY);
}

/* `owed` has level_owed for each earlier run. */
static struct trend_point point_at(const struct follower *losses, const struct follower *gains,
                                   const double *owed, size_t now) {
    const double cost = losses->finder.costs[now], band_below = band_at(gains, now);
    const struct streak loss = losses->streak, gain = gain_at(gains, now);
    struct trend_point point = {.verdict = VERDICT_SAME,
                                .level = loss.level,
                                .low = loss.level - band_below,
                                .high = loss.level + loss.band,
                                .noise = losses->finder.noises[now]};
    if (now < TREND_LEAST_RUNS) {
        const double change = cost - point.level;
        if (change > losses->finder.threshold || -change > gains->finder.threshold)
            point.verdict = VERDICT_INCONCLUSIVE;
    } else if (loss.since) {
        point.verdict = VERDICT_SUSPECT;
        point.since = loss.since;
    } else if (gain.since && cost < owed[gain.since - 1] - band_below) {
        point.verdict = VERDICT_FASTER;
        point.level = gain.level;
        point.low = gain.level - gain.band;
        point.high = gain.level + gain.band;
        point.since = gain.since;
        point.gradual = gain.gradual;
    }
    return point;
}

struct trend trend_follow(struct arena *arena, const double *costs, size_t count,
                          struct tolerance tolerance) {
    struct trend_point *points = ARENA_ARRAY(arena, struct trend_point, count);
    double *negated = ARENA_ARRAY(arena, double, count);
    double *noises = ARENA_ARRAY(arena, double, count);
    double *owed = ARENA_ARRAY(arena, double, count);
    for (size_t run = 0; run < count; run++) {
        negated[run] = -costs[run];
        noises[run] = runs_noise(costs, run);
        owed[run] = INFINITY;
    }
    struct follower losses = follower_of(arena, costs, noises, count, tolerance.worse);
    struct follower gains = follower_of(arena, negated, noises, count, tolerance.better);

    if (count)
        points[0] = (struct trend_point){
            .verdict = VERDICT_NEW, .level = costs[0], .low = costs[0], .high = costs[0]};
    for (size_t now = 1; now < count; now++) {
        advance(&losses, now);
        advance(&gains, now);
        points[now] = point_at(&losses, &gains, owed, now);
        owed[now] = level_owed(&losses);
    }
    struct trend trend = losses.finder.found;
    trend.points = points;
    return trend;
}
