/* Finds the changes of one series with all of its runs in view, which the gate never has.
 * Values are costs, and runs are indices into them. */
#ifndef KERNLAP_HISTORY_HINDSIGHT_H
#define KERNLAP_HISTORY_HINDSIGHT_H

#include "judge/cost.h"

struct level_change {
    /* The last run that is surely on the old level, and the first that is surely on the new. They are
     * neighbours for a clean step. */
    size_t last_before, first_after;
    size_t since; /* the run that most likely began it */
    double before, after;
    bool gradual;
};

struct level_changes {
    LIST_OF(struct level_change); /* oldest first */
};

/* Changes within the tolerance are fitted, so that they do not count towards others, but are left out. */
struct level_changes hindsight_fit(struct arena *arena, const double *costs, size_t count,
                                   struct tolerance tolerance);

#endif
