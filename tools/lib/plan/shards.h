/* Cuts a workload into shards that fit their jobs. */
#ifndef KERNLAP_PLAN_SHARDS_H
#define KERNLAP_PLAN_SHARDS_H

#include "model/workload.h"

enum { MOST_JOBS = 256 }; /* GitHub's limit for a matrix */

double platform_reserve(const struct platform *platform);

/* What a shard may use: the job limit less the reserve. */
double platform_budget(const struct platform *platform);

/* Fails if the work cannot fit MOST_JOBS jobs. */
int shards_cut(struct arena *arena, struct shards *shards, const struct workload *workload,
               struct error *err);

#endif
