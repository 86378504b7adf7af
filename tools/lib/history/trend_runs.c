#include "history/trend_runs.h"

#include <math.h>

#include "base/quantile.h"

/* For normal noise, four steps in five are smaller than this many standard deviations. */
#define QUANTILE_DEVIATIONS 1.812
/* That is 2.5 deviations of the difference between a run and a level, which is itself read from ten. */
#define BAND_DEVIATIONS 2.7
#define THRESHOLD_SHARE 0.25

/* A step this many times the next smaller one is no noise. */
#define OUTSIZED_STEP 10.0

enum { ENOUGH_STEPS = 10, LEAST_STEPS = 3, RISE_AND_FALL = 2 };

/* Sorting by insertion is the quickest for so few values, and a replay sorts millions of times. */
static void insert_sorted(double *sorted, size_t count, double value) {
    size_t place = count;
    for (; place && sorted[place - 1] > value; place--)
        sorted[place] = sorted[place - 1];
    sorted[place] = value;
}

double runs_lowest(const double *costs, size_t first, size_t end) {
    double lowest = INFINITY;
    for (size_t run = first; run < end; run++)
        lowest = costs[run] < lowest ? costs[run] : lowest;
    return lowest;
}

double runs_highest(const double *costs, size_t first, size_t end) {
    double highest = -INFINITY;
    for (size_t run = first; run < end; run++)
        highest = costs[run] > highest ? costs[run] : highest;
    return highest;
}

double runs_median(const double *costs, size_t first, size_t end) {
    double sorted[LEVEL_RUNS];
    for (size_t run = first; run < end; run++)
        insert_sorted(sorted, run - first, costs[run]);
    return quantile_of_sorted(sorted, end - first, 0.5);
}

/* The place of the 80th percentile among sorted steps. In a young series that would be a slowdown's own step,
 * or its fix's, and would hide the next slowdown for a week. So it is taken from below steps that dwarf the
 * rest. */
static size_t typical_step(const double *steps, size_t count) {
    const size_t percentile = count - 1 - count / 5;
    for (size_t place = run_before(count, RISE_AND_FALL, LEAST_STEPS); place <= percentile; place++)
        if (steps[place] > OUTSIZED_STEP * steps[place - 1])
            return place - 1;
    return percentile;
}

/* A change of level is only one step between neighbours, so it hardly moves their 80th percentile. */
double runs_noise(const double *costs, size_t end) {
    double steps[NOISE_STEPS];
    size_t count = 0;
    for (size_t run = run_before(end, NOISE_STEPS, 1); run < end; run++)
        insert_sorted(steps, count++, fabs(costs[run] - costs[run - 1]));
    if (!count)
        return 0;
    const double noise = steps[typical_step(steps, count)] / QUANTILE_DEVIATIONS;
    /* A few steps may all be small by luck. */
    return count < ENOUGH_STEPS ? noise * sqrt(ENOUGH_STEPS / (double)count) : noise;
}

bool runs_fall_at(const double *costs, size_t first, double noise) {
    if (first < 2)
        return false;
    const double fall = runs_lowest(costs, first - 2, first) - runs_highest(costs, first, first + 2);
    return fall > CLEAR_DEVIATIONS * noise;
}

double runs_margin(double deviations, double noise, double threshold) {
    return deviations * noise + THRESHOLD_SHARE * threshold;
}

double runs_band(double noise, double threshold) {
    return fmax(threshold, runs_margin(BAND_DEVIATIONS, noise, threshold));
}
