/* The --kernels drop-in: a list of names dealt to runners, with no suite. */
#ifndef KERNLAP_PLAN_BUCKETS_H
#define KERNLAP_PLAN_BUCKETS_H

#include "plan/durations.h"

/* Returns one "A,C" for each runner that gets any. A kernel weighs what the variant of its name took on the
 * slowest of `platforms` (any, if that is empty). One that was never timed weighs the median of the others.
 */
struct strings buckets_deal(struct arena *arena, const struct strings *kernels, size_t runners,
                            const struct durations *history, const struct strings *platforms);

#endif
