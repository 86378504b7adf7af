/* Cuts a workload into shards that fit their jobs. */
#ifndef KERNLAP_PLAN_SHARDS_H
#define KERNLAP_PLAN_SHARDS_H

#include "model/workload.h"

/* Fails if the work cannot fit the scheduler's number of jobs. */
int shards_cut(struct arena *arena, struct shards *shards, const struct workload *workload,
               struct error *err);

#endif
