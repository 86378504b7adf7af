#include "history/trend_rises.h"

#include <math.h>

#include "history/trend_runs.h"

enum {
    RECOVERY_RUNS = 5,
    SPELL_RUNS = 3, /* in a row at one height show that the machine can stay there */
};

/* A step's margin is this many standard deviations, divided by the runs on its shorter side. */
#define STEP_DEVIATIONS 6.0
/* Two runs confirm only a step beyond both of these. */
#define LARGE_DEVIATIONS 20.0
#define LARGE_THRESHOLDS 4.0
/* A slow week must pass the threshold by this much. */
#define WEEK_DEVIATIONS 4.0

/* A level reaches back furthest through the noise that told whether its oldest runs had fallen. */
_Static_assert(MEMORY_RUNS + LEVEL_RUNS + NOISE_STEPS <= TREND_LOOKBACK, "a rise looks back too far");

/* The runs from `first` to `now`, held against an earlier level. */
struct step {
    size_t first, now;
    double before;
    double size; /* that every one of the runs shows */
    double noise;
};

/* The first of the runs that the level before `end` is read from. */
static size_t level_start(const struct rise_finder *finder, size_t end) {
    const size_t earliest = run_before(end, LEVEL_RUNS, finder->floor);
    for (size_t run = run_before(end, 2, earliest); run > earliest; run--)
        if (runs_fall_at(finder->costs, run, finder->noises[run]))
            return run;
    return earliest;
}

static size_t level_runs(const struct rise_finder *finder, size_t end) {
    return end - level_start(finder, end);
}

/* The median of two runs would be dragged down by one lucky one. */
static void set_level(struct rise_finder *finder, size_t run) {
    const size_t start = level_start(finder, run);
    finder->levels[run] =
        run - start > 2 ? runs_median(finder->costs, start, run) : runs_highest(finder->costs, start, run);
    const bool is_settled = run - start >= WEEK || run == finder->recovered + 1;
    finder->settled_levels[run] = is_settled ? finder->levels[run] : INFINITY;
}

static struct step step_from(const struct rise_finder *finder, size_t first, size_t now, double before) {
    const double size = runs_lowest(finder->costs, first, now + 1) - before;
    return (struct step){first, now, before, size, finder->noises[first]};
}

static bool exceeds(const struct rise_finder *finder, const struct step *step, double thresholds,
                    double deviations) {
    return step->size > thresholds * finder->threshold && step->size > deviations * step->noise;
}

static bool is_clear(const struct rise_finder *finder, const struct step *step) {
    return exceeds(finder, step, 1, CLEAR_DEVIATIONS);
}

static bool is_large(const struct rise_finder *finder, const struct step *step) {
    return exceeds(finder, step, LARGE_THRESHOLDS, LARGE_DEVIATIONS);
}

/* Whether the series has stood at about the step's height before, for `length` runs in a row. To lose a large
 * gain that had long held is no slow spell, so there only a stay that the series rose to counts. */
static bool is_familiar(const struct rise_finder *finder, const struct step *step, size_t length) {
    const double height = step->before + step->size;
    const bool needs_rise = is_large(finder, step) && level_runs(finder, step->first) == LEVEL_RUNS;
    for (size_t run = run_before(step->now, MEMORY_RUNS, 1); run + length < step->first; run++)
        if (fabs(runs_lowest(finder->costs, run, run + length) - height) < step->size / 4 &&
            (!needs_rise || finder->levels[run] < height - step->size / 2))
            return true;
    return false;
}

/* The most by which two runs in a row, in the week before the step, stood above its level. */
static double highest_pair(const struct rise_finder *finder, const struct step *step) {
    double highest = 0;
    for (size_t run = run_before(step->first, WEEK, 0); run + 2 <= step->first; run++)
        highest = fmax(highest, runs_lowest(finder->costs, run, run + 2) - step->before);
    return highest;
}

/* The longer a step has lasted, the less it must stand out: from the noise, and from the slow spells that the
 * machine has shown it can have. */
static bool is_confirmed(const struct rise_finder *finder, const struct step *step) {
    const size_t runs = step->now + 1 - step->first;
    if (!exceeds(finder, step, 1 + 1 / (double)runs, 0))
        return false;
    if (runs == 2 && !is_large(finder, step))
        return false;

    /* An unlucky run just before a step must not take the blame for it. */
    const double typical_size = runs_median(finder->costs, step->first, step->now + 1) - step->before;
    if (finder->costs[step->first] - step->before < typical_size / 2 && !is_clear(finder, step))
        return false;

    const double shorter_side = fmin((double)runs, (double)level_runs(finder, step->first));
    const double margin = runs_margin(STEP_DEVIATIONS / shorter_side, step->noise, finder->threshold);
    if (step->size <= highest_pair(finder, step) + margin)
        return false;
    return !is_familiar(finder, step, runs > SPELL_RUNS ? SPELL_RUNS : 2);
}

/* Finds the earliest step. A clear one that is still waiting goes ahead of a later one that is confirmed,
 * which would bury it and take its blame. */
static bool find_step(const struct rise_finder *finder, size_t now, struct step *found) {
    const size_t earliest = finder->floor < TREND_LEAST_RUNS ? TREND_LEAST_RUNS : finder->floor + 1;
    bool is_waiting = false;
    for (size_t first = run_before(now + 1, WEEK, earliest); first < now; first++) {
        const struct step step = step_from(finder, first, now, finder->levels[first]);
        if (!is_waiting)
            *found = step;
        if (is_confirmed(finder, &step))
            return true;
        is_waiting |= is_clear(finder, &step);
    }
    return false;
}

/* A whole week above the lowest level in memory is a rise, whatever spells there have been. This finds a
 * drift, which the level follows, a slowdown that has come back, and a gain that is lost. A brief low level
 * may have been luck, so only a large rise counts against it. */
static bool find_slow_week(const struct rise_finder *finder, size_t now, struct step *found) {
    const size_t first = run_before(now + 1, WEEK, 0);
    const size_t oldest_level = run_before(now, MEMORY_RUNS, finder->floor + 2);
    if (first < oldest_level)
        return false;
    *found = step_from(finder, first, now, runs_lowest(finder->levels, oldest_level, first + 1));
    if (is_large(finder, found))
        return true;
    *found = step_from(finder, first, now, runs_lowest(finder->settled_levels, oldest_level, first + 1));
    return found->size > finder->threshold + WEEK_DEVIATIONS * found->noise;
}

static struct rise rise_of_step(const struct rise_finder *finder, const struct step *step) {
    const double *costs = finder->costs;
    const double halfway = step->before + step->size / 2;
    const size_t earliest = run_before(step->now, MEMORY_RUNS, finder->floor + 1);
    size_t since = step->first;
    while (since > earliest && costs[since - 1] > halfway)
        since--;
    /* The later runs may have taken a second step, which is no part of this one. */
    const double after =
        fmin(runs_median(costs, step->first, step->now + 1), step->before + step->size + 2 * step->noise);
    return (struct rise){
        .since = since,
        .confirmed = step->now,
        .before = step->before,
        .after = after,
        .recovered_below = fmin(halfway, step->before + runs_band(step->noise, finder->threshold)),
        .gradual = costs[since] - costs[since - 1] < step->size / 2,
    };
}

static struct rise *live_rise(const struct rise_finder *finder, size_t place) {
    return &finder->found.items[finder->live.items[place]];
}

static void open_rise(struct rise_finder *finder, const struct step *step) {
    const struct rise rise = rise_of_step(finder, step);
    LIST_PUSH(finder->arena, &finder->found, rise);

    size_t place = finder->live.count;
    LIST_PUSH(finder->arena, &finder->live, 0);
    for (; place && live_rise(finder, place - 1)->recovered_below > rise.recovered_below; place--)
        finder->live.items[place] = finder->live.items[place - 1];
    finder->live.items[place] = finder->found.count - 1;

    finder->floor = step->first;
    for (size_t run = step->first + 1; run <= step->now; run++)
        set_level(finder, run);
}

/* The cost that the series has shown, by `now`, that it keeps under. Two runs show it only if they fell
 * clearly, since a rise that two lucky runs ended would be found again, and fail twice. */
static double proven_ceiling(const double *costs, size_t now, double noise) {
    if (now > TREND_LEAST_RUNS && runs_fall_at(costs, now - 1, noise))
        return runs_highest(costs, now - 1, now + 1);
    return now + 1 < RECOVERY_RUNS ? INFINITY : runs_highest(costs, now + 1 - RECOVERY_RUNS, now + 1);
}

/* A rise that pairs confirmed on its first night, and that was mended at once, has only one run to fall from.
 * The level that was confirmed stands in for a second. */
static bool is_mended_at_once(const double *costs, size_t count, const struct rise *rise) {
    const size_t since = rise->since;
    if (rise->confirmed != since || since + 2 >= count)
        return false;
    const double levels[] = {rise->after, costs[since], costs[since + 1], costs[since + 2]};
    return runs_highest(levels, 2, 4) < rise->recovered_below &&
           runs_fall_at(levels, 2, runs_noise(costs, since));
}

size_t trend_recovery(const double *costs, size_t count, const struct rise *rise) {
    if (is_mended_at_once(costs, count, rise))
        return rise->since + 2;
    for (size_t now = rise->confirmed + 1; now < count; now++)
        if (costs[now] < rise->recovered_below &&
            proven_ceiling(costs, now, runs_noise(costs, now - 1)) < rise->recovered_below)
            return now;
    return 0;
}

/* This is trend_recovery for all live rises at once, so that none of them has to search the series. */
static void end_recovered(struct rise_finder *finder, size_t now) {
    const double ceiling = proven_ceiling(finder->costs, now, finder->noises[now - 1]);
    while (finder->live.count && ceiling < rise_finder_highest(finder)->recovered_below)
        live_rise(finder, --finder->live.count)->ended = finder->recovered = now;
}

void rise_finder_advance(struct rise_finder *finder, size_t now) {
    set_level(finder, now);
    end_recovered(finder, now);
    struct step step;
    while (find_step(finder, now, &step) || find_slow_week(finder, now, &step))
        open_rise(finder, &step);
}

const struct rise *rise_finder_lowest(const struct rise_finder *finder) {
    return finder->live.count ? live_rise(finder, 0) : NULL;
}

const struct rise *rise_finder_highest(const struct rise_finder *finder) {
    return finder->live.count ? live_rise(finder, finder->live.count - 1) : NULL;
}
