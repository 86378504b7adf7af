#include "harness/sampler.h"

#include <math.h>

#include "base/quantile.h"

enum { LARGEST_BATCH = 1 << 20 };

struct sampling_rule sampling_rule_for(double most_time, double precision) {
    return (struct sampling_rule){
        .warm_up_time = most_time / 5,
        .least_time = most_time / 2,
        .most_time = most_time,
        /* Long enough to hide the timer's own cost, and for the samples to last until the time limit. */
        .shortest_sample = fmax(100e-6, most_time / MOST_SAMPLES),
        .precision = precision,
    };
}

int sampler_warm_up(size_t *batch, const struct sampling_rule *rule, const struct stopwatch *watch,
                    struct error *err) {
    double start = watch->now(watch->context);
    *batch = 1;
    for (size_t round = 1;; round++) {
        struct lap lap = {0};
        if (watch->time(watch->context, *batch, &lap, err))
            return -1;
        if (lap.seconds < rule->shortest_sample && *batch < LARGEST_BATCH)
            *batch *= 2;
        else if (round >= FEWEST_WARM_UP_CALLS && watch->now(watch->context) - start >= rule->warm_up_time)
            return 0;
    }
}

static void insert_sorted(double *sorted, size_t count, double value) {
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

/* The number of samples below the true median is binomial whatever their distribution, so the interval runs
 * 1.96 of its standard deviations, sqrt(n) / 2, to each side of the middle rank. */
static void summarise(struct samples *samples, const double *sorted) {
    size_t count = samples->count;
    double reach = fmin(0.5, 0.98 / sqrt((double)count));
    double width =
        quantile_of_sorted(sorted, count, 0.5 + reach) - quantile_of_sorted(sorted, count, 0.5 - reach);
    samples->median = quantile_of_sorted(sorted, count, 0.5);
    samples->uncertainty = width / 2 / samples->median;
}

static void keep(struct samples *samples, double *sorted, const struct lap *lap, size_t batch) {
    double seconds = lap->seconds / (double)batch;
    insert_sorted(sorted, samples->count, seconds);
    samples->seconds[samples->count++] = seconds;
    samples->clock_hz += (lap->clock_hz - samples->clock_hz) / (double)samples->count;
    summarise(samples, sorted);
}

static int take_lap(struct lap *lap, size_t batch, const struct stopwatch *watch, struct error *err) {
    *lap = (struct lap){0};
    if (watch->time(watch->context, batch, lap, err))
        return -1;
    if (!(lap->seconds > 0 && isfinite(lap->seconds)))
        return fail_system(err, "the device's timer gave %g seconds", lap->seconds);
    return 0;
}

static int fail_throttled(const struct lap *last, const char *what, struct error *err) {
    return fail_system(err,
                       "the device was throttled in %d %s in a row, last to %.0f MHz; if its clock is low on "
                       "purpose, lower --least-clock",
                       MOST_THROTTLED_IN_A_ROW, what, last->clock_hz / 1e6);
}

int sampler_measure(struct samples *samples, size_t batch, const struct sampling_rule *rule,
                    const struct stopwatch *watch, struct error *err) {
    double sorted[MOST_SAMPLES], start = watch->now(watch->context);
    *samples = (struct samples){.batch = batch};
    for (size_t throttled_in_a_row = 0;;) {
        struct lap lap;
        if (take_lap(&lap, batch, watch, err))
            return -1;
        samples->throttled += lap.throttled;
        throttled_in_a_row = lap.throttled ? throttled_in_a_row + 1 : 0;
        if (!lap.throttled)
            keep(samples, sorted, &lap, batch);
        else if (throttled_in_a_row >= MOST_THROTTLED_IN_A_ROW && samples->count < FEWEST_SAMPLES)
            return fail_throttled(&lap, "samples", err);

        double elapsed = watch->now(watch->context) - start;
        if (samples->count >= FEWEST_STABLE_SAMPLES && elapsed >= rule->least_time &&
            samples->uncertainty <= rule->precision)
            samples->stopped = STOPPED_STABLE;
        else if (samples->count >= FEWEST_SAMPLES && elapsed >= rule->most_time)
            samples->stopped = STOPPED_AT_TIME_LIMIT;
        else if (samples->count == MOST_SAMPLES)
            samples->stopped = STOPPED_AT_SAMPLE_LIMIT;
        else
            continue;
        return 0;
    }
}

/* Ends early at a throttled lap, which `lap` then is. */
static int take_round(struct lap *lap, size_t round, struct turn *turns, size_t count, struct error *err) {
    for (size_t step = 0; step < count && !lap->throttled; step++) {
        /* Every other round goes backwards, so that a steady drift favours none. */
        struct turn *turn = &turns[round % 2 ? count - 1 - step : step];
        /* The first call pays for the caches that the last turn left. */
        if (take_lap(lap, 1, &turn->watch, err) || take_lap(lap, turn->batch, &turn->watch, err))
            return -1;
        turn->seconds[round] = lap->seconds / (double)turn->batch;
    }
    return 0;
}

int sampler_take_turns(size_t *rounds, struct turn *turns, size_t count, const struct sampling_rule *rule,
                       struct error *err) {
    const struct stopwatch *watch = &turns[0].watch;
    double end = watch->now(watch->context) + rule->most_time;
    size_t throttled_in_a_row = 0;
    *rounds = 0;
    while (*rounds < FEWEST_ROUNDS || (*rounds < MOST_ROUNDS && watch->now(watch->context) < end)) {
        struct lap lap = {0};
        if (take_round(&lap, *rounds, turns, count, err))
            return -1;
        *rounds += !lap.throttled;
        throttled_in_a_row = lap.throttled ? throttled_in_a_row + 1 : 0;
        if (throttled_in_a_row == MOST_THROTTLED_IN_A_ROW && *rounds < FEWEST_ROUNDS)
            return fail_throttled(&lap, "rounds", err);
    }
    return 0;
}

const char *stop_reason_name(enum stop_reason reason) {
    static const char *const names[] = {"stable", "time-limit", "sample-limit"};
    return names[reason];
}
