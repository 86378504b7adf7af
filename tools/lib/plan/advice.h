/* What a maintainer should hear about a plan before it costs a night. */
#ifndef KERNLAP_PLAN_ADVICE_H
#define KERNLAP_PLAN_ADVICE_H

#include "model/workload.h"
#include "plan/durations.h"

struct advice {
    struct strings warnings;
    size_t max_parallel; /* every job, less those that the budget forced beyond the number asked for */
};

struct advice advise(struct arena *arena, const struct workload *workload, const struct shards *shards,
                     const struct durations *history);

#endif
