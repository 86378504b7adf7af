/* What a short stretch of a series' costs shows. Each stretch is the runs from `first` to just before `end`.
 */
#ifndef KERNLAP_HISTORY_TREND_RUNS_H
#define KERNLAP_HISTORY_TREND_RUNS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LEVEL_RUNS = 10,  /* whose median is a level */
    NOISE_STEPS = 30, /* between neighbouring runs, from which noise is read */
    WEEK = 7,         /* the most runs that a step waits to be confirmed */
};

/* A difference of this many standard deviations is no ordinary noise. */
#define CLEAR_DEVIATIONS 5.0

/* The run that is `steps` before `run`, or `earliest` if that is later. */
static inline size_t run_before(size_t run, size_t steps, size_t earliest) {
    return run > earliest + steps ? run - steps : earliest;
}

double runs_lowest(const double *costs, size_t first, size_t end);
double runs_highest(const double *costs, size_t first, size_t end);

/* Of one to LEVEL_RUNS runs. */
double runs_median(const double *costs, size_t first, size_t end);

/* The standard deviation of one run, from the runs before `end`. */
double runs_noise(const double *costs, size_t end);

/* Whether `first` and the run after it both lie clearly below the two runs before them. */
bool runs_fall_at(const double *costs, size_t first, double noise);

/* How far one run may lie from its level and still be the same. */
double runs_band(double noise, double threshold);

/* Rounding and steady drift make noise look smaller than it is, so a share of the threshold is added to it.
 */
double runs_margin(double deviations, double noise, double threshold);

#endif
