/* A shard's budget, deadline and job timeout. */
#ifndef KERNLAP_PLAN_SHARD_TIMES_H
#define KERNLAP_PLAN_SHARD_TIMES_H

#include "model/workload.h"

/* A unit that needs more than this share of a limit is too close to it. */
#define TIGHT_SHARE 0.8

double platform_reserve(const struct platform *platform);

/* What a shard may use: the job limit less the reserve. */
double platform_budget(const struct platform *platform);

/* Whether `unit`, one of `units`, is where its suite is set up. */
bool starts_suite(const struct units *units, const struct unit *unit);

/* For a shard that has its units. */
void shard_set_times(struct shard *shard, const struct workload *workload, const struct platform *platform);

/* The sum of units' estimates that a job gets through in that time, on all the GPUs that it spreads over. */
double work_that_fits(const struct platform *platform, double seconds, double longest);

#endif
