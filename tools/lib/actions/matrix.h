/* GitHub as the scheduler of a plan's jobs. */
#ifndef KERNLAP_ACTIONS_MATRIX_H
#define KERNLAP_ACTIONS_MATRIX_H

#include "model/workload.h"

extern const struct scheduler github_scheduler;

/* The job matrix for `strategy.matrix`, on one line. */
const char *shards_matrix(struct arena *arena, const struct shards *jobs);

/* Sets the step's outputs `matrix`, `count` and `max-parallel`. Fails if they would not fit a job's. */
int actions_set_matrix(struct arena *arena, const char *matrix, size_t count, size_t max_parallel,
                       struct error *err);

#endif
