/* How many pairs a paired plan sets time aside for. */
#ifndef KERNLAP_PLAN_PAIR_BUDGET_H
#define KERNLAP_PLAN_PAIR_BUDGET_H

#include "model/workload.h"

/* Gives each unit `wanted` pairs, or as many as its job has time for, and raises the estimates to match: the
 * units' to all their processes, and the setups' to both sides. */
void pairs_budget(struct workload *workload, const struct paired_plan *paired, int wanted);

#endif
