/* Where in the history a new run belongs. Runs are ordered by date, but a clock may be wrong, and an old
 * commit may be measured today. The store and the gate both ask here, so that they agree. */
#ifndef KERNLAP_STORE_PLACEMENT_H
#define KERNLAP_STORE_PLACEMENT_H

#include "model/record.h"

/* A run that is dated in the future is dated now. `order` keeps apart several that come together. */
void placement_correct_date(struct run_info *run, size_t order);

/* Whether `stored` is a baseline that has a suite and a platform in common with the planned run `record`. */
bool placement_is_neighbour(const struct record *record, const struct record *stored);

/* `newest` is the newest neighbour. A later run of an older commit becomes a trial, and then this returns
 * why. An earlier run of a newer commit is dated after it. Ancestry is asked of the current folder's
 * checkout. */
const char *placement_beside(struct arena *arena, struct run_info *run, const struct run_info *newest);

#endif
