/* Finds where a series rose for good, and where it recovered. Its gains are the rises of its negated costs.
 */
#ifndef KERNLAP_HISTORY_TREND_RISES_H
#define KERNLAP_HISTORY_TREND_RISES_H

#include "history/trend.h"

enum { MEMORY_RUNS = 30 }; /* for which a slow spell, a low level or a gain is remembered */

struct rise_finder {
    struct arena *arena;
    const double *costs;
    const double *noises; /* for each run, from the runs before it */
    double threshold;
    double *levels;         /* room for each run's, which is read from the runs before it */
    double *settled_levels; /* likewise, but infinite unless it held for a week or ended a rise */
    size_t recovered;       /* the newest run that ended a rise */
    size_t floor;           /* where the newest rise stood at its height: no earlier run is a reference */
    struct trend found;     /* has no points */
    struct {
        LIST_OF(size_t); /* the places in `found` of those that have not ended, by `recovered_below` */
    } live;
};

/* Takes in one more run. Call it for each, in order, from run 1. */
void rise_finder_advance(struct rise_finder *finder, size_t now);

/* Of the rises that have not ended, the one that began lowest, or highest. NULL if there is none. */
const struct rise *rise_finder_lowest(const struct rise_finder *finder);
const struct rise *rise_finder_highest(const struct rise_finder *finder);

#endif
