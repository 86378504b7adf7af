#include "history/trend.h"

#include <math.h>

#include "base/quantile.h"

enum { LEVEL_RUNS = 5, NOISE_STEPS = 15, ECHO_RUNS = 6, DRIFT_RUNS = 5, ANCHOR_RUNS = 10, MEMORY = 30 };

/* Noise is read from the steps between neighbouring runs, which a change of level hardly disturbs. For normal
 * noise this quantile of their sizes is this many standard deviations. */
#define STEP_QUANTILE 0.8
#define STEP_DEVIATIONS 1.812

/* In standard deviations, and in thresholds. */
#define BAND_DEVIATIONS 2.5
#define ECHO_DEVIATIONS 1.5
#define DRIFT_DEVIATIONS 3.0
#define THRESHOLD_SHARE 0.25

struct follower {
    const double *costs, *noises;
    double threshold;
    size_t count;
    struct arena *arena;
    struct trend trend;
    size_t floor; /* where the present level began: no earlier run is a reference */
};

static size_t less(size_t index, size_t steps) {
    return index > steps ? index - steps : 0;
}

static size_t later_of(size_t a, size_t b) {
    return a > b ? a : b;
}

static double quantile_of(const double *values, size_t count, double fraction) {
    double sorted[NOISE_STEPS];
    for (size_t i = 0; i < count; i++) { /* by insertion: these are short, and there are millions */
        size_t place = i;
        for (; place && sorted[place - 1] > values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values[i];
    }
    return quantile_of_sorted(sorted, count, fraction);
}

/* Of the runs before `end`. From few steps it may be small by luck, and is widened for that. */
static double noise_before(const double *costs, size_t end) {
    double steps[NOISE_STEPS];
    size_t count = 0;
    for (size_t i = later_of(less(end, NOISE_STEPS), 1); i < end; i++)
        steps[count++] = fabs(costs[i] - costs[i - 1]);
    if (!count)
        return 0;
    return quantile_of(steps, count, STEP_QUANTILE) / STEP_DEVIATIONS * sqrt(NOISE_STEPS / (double)count);
}

static double level_before(const struct follower *follower, size_t end) {
    size_t first = later_of(less(end, LEVEL_RUNS), follower->floor);
    return quantile_of(follower->costs + first, end - first, 0.5);
}

static double margin(const struct follower *follower, double noise, double deviations) {
    return deviations * noise + THRESHOLD_SHARE * follower->threshold;
}

/* The top of the band for the runs from `end` on. Machines have slow spells, so it also clears any two
 * neighbouring runs that were slow lately. */
static double limit_from(const struct follower *follower, size_t end) {
    const double *costs = follower->costs, noise = follower->noises[end];
    double limit =
        level_before(follower, end) + fmax(follower->threshold, margin(follower, noise, BAND_DEVIATIONS));
    for (size_t i = later_of(less(end, ECHO_RUNS), follower->floor) + 1; i < end; i++)
        limit = fmax(limit, fmin(costs[i - 1], costs[i]) + margin(follower, noise, ECHO_DEVIATIONS));
    return limit;
}

/* One good run hides a rise and a second ends it, so that a lucky run cannot make it fail the gate twice. */
size_t trend_recovery(const double *costs, size_t count, const struct rise *rise) {
    for (size_t now = rise->confirmed + 1; now < count; now++)
        if (fmax(costs[now - 1], costs[now]) < rise->recovered_below)
            return now;
    return 0;
}

static void open_rise(struct follower *follower, struct rise rise, double size, double band) {
    rise.after = rise.before + size;
    rise.recovered_below = rise.before + fmin(band, size / 2);
    rise.ended = trend_recovery(follower->costs, follower->count, &rise);
    LIST_PUSH(follower->arena, &follower->trend, rise);
    follower->floor = rise.since;
}

static bool find_step(struct follower *follower, size_t now) {
    size_t since = less(now, 1);
    if (since < TREND_LEAST_RUNS || since < follower->floor + 2)
        return false;
    double lesser = fmin(follower->costs[since], follower->costs[now]), limit = limit_from(follower, since);
    if (lesser <= limit)
        return false;
    double level = level_before(follower, since);
    open_rise(follower, (struct rise){.since = since, .confirmed = now, .before = level}, lesser - level,
              limit - level);
    return true;
}

/* The start from which the runs stand furthest, in sum, above `middle`. */
static size_t likeliest_start(const double *costs, size_t first, size_t now, double middle) {
    size_t best = now;
    double sum = 0, most = -INFINITY;
    for (size_t i = now + 1; i-- > first;) {
        sum += costs[i] - middle;
        if (sum > most)
            best = i, most = sum;
    }
    return best;
}

/* The level follows a slow drift, so the last few runs are also held against the best stretch in memory. */
static void find_drift(struct follower *follower, size_t now) {
    size_t recent = less(now + 1, DRIFT_RUNS), anchor_end = 0;
    double anchor = INFINITY;
    for (size_t end = recent; end >= follower->floor + LEVEL_RUNS && end + MEMORY > now + DRIFT_RUNS;
         end -= DRIFT_RUNS) {
        size_t first = later_of(less(end, ANCHOR_RUNS), follower->floor);
        double level = quantile_of(follower->costs + first, end - first, 0.5);
        if (level < anchor)
            anchor = level, anchor_end = end;
    }
    if (!anchor_end)
        return;
    double noise = fmax(follower->noises[anchor_end], follower->noises[recent]);
    double band = fmax(follower->threshold, margin(follower, noise, DRIFT_DEVIATIONS));
    double size = quantile_of(follower->costs + recent, DRIFT_RUNS, 0) - anchor;
    if (size > band)
        open_rise(follower,
                  (struct rise){.since = likeliest_start(follower->costs, anchor_end, now, anchor + size / 2),
                                .confirmed = now,
                                .before = anchor,
                                .gradual = true},
                  size, band);
}

static struct trend_point step_to(struct follower *follower, size_t now) {
    if (!find_step(follower, now))
        find_drift(follower, now);
    struct trend_point point = {
        .verdict = VERDICT_SAME, .level = level_before(follower, now), .high = limit_from(follower, now)};
    if (follower->costs[now] > point.high) {
        point.verdict = VERDICT_SUSPECT;
        point.since = now;
    }
    return point;
}

/* Whether a fall that began at `since` only took back a rise. */
static bool is_recovery(const struct trend *losses, size_t since, size_t now) {
    EACH (rise, losses)
        if (rise->confirmed <= now && (!rise->ended || rise->ended >= since))
            return true;
    return false;
}

/* A gain is a rise of the negated series. */
static struct trend_point weigh(const struct follower *losses, struct trend_point loss,
                                const struct follower *gains, struct trend_point gain, size_t now) {
    loss.low = -gain.high;
    EACH (rise, &gains->trend)
        if (now - rise->since < MEMORY && (!rise->ended || rise->ended > now) &&
            gains->costs[now] >= rise->recovered_below)
            gain = (struct trend_point){VERDICT_SUSPECT,       rise->before, 0,
                                        rise->recovered_below, rise->since,  rise->gradual};
    if (loss.verdict != VERDICT_SAME || gain.verdict == VERDICT_SAME ||
        is_recovery(&losses->trend, gain.since, now))
        return loss;
    return (struct trend_point){VERDICT_FASTER, -gain.level, -gain.high, gain.high - 2 * gain.level,
                                gain.since,     gain.gradual};
}

struct trend trend_follow(struct arena *arena, const double *costs, size_t count,
                          struct tolerance tolerance) {
    struct trend_point *points = ARENA_ARRAY(arena, struct trend_point, count);
    double *negated = ARENA_ARRAY(arena, double, count), *noises = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        negated[i] = -costs[i];
        noises[i] = noise_before(costs, i);
    }
    struct follower losses = {costs, noises, tolerance.worse, count, arena, {.points = points}, 0};
    struct follower gains = {negated, noises, tolerance.better, count, arena, {0}, 0};
    if (count)
        points[0] = (struct trend_point){
            .verdict = VERDICT_NEW, .level = costs[0], .low = costs[0], .high = costs[0]};
    for (size_t now = 1; now < count; now++) {
        const struct trend_point loss = step_to(&losses, now), gain = step_to(&gains, now);
        struct trend_point *point = &points[now];
        *point = weigh(&losses, loss, &gains, gain, now);
        double change = costs[now] - point->level;
        if (now < TREND_LEAST_RUNS)
            point->verdict =
                change > tolerance.worse || change < -tolerance.better ? VERDICT_INCONCLUSIVE : VERDICT_SAME;
    }
    return losses.trend;
}
