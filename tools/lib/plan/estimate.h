/* Estimates and default timeouts from history. */
#ifndef KERNLAP_PLAN_ESTIMATE_H
#define KERNLAP_PLAN_ESTIMATE_H

#include "plan/durations.h"

struct estimate {
    double seconds;
    enum estimate_source source;
    double measured; /* from complete runs alone; 0 if there are none */
};

struct estimate estimate_from(const struct observations *evidence, double declared);

/* How far the newer half of the complete durations lies above the older half; 0 unless it is steady. */
double estimate_growth(const struct observations *evidence);

/* The same, over the number of runs that the two halves lie apart. */
double estimate_growth_per_run(const struct observations *evidence);

/* Sets each unit's estimate and turn, and its timeout where the suite gave none. */
void estimate_units(struct units *units, const struct durations *history);

#endif
