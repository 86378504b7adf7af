/* What a paired run costs. */
#ifndef KERNLAP_PLAN_PAIR_BUDGET_H
#define KERNLAP_PLAN_PAIR_BUDGET_H

#include "model/workload.h"

enum { DEFAULT_PAIRS = 12, MOST_PAIRS = 1000 };

/* Raises the estimates to those of every pair and of both sides' set-up. Most units stop early, but the ones
 * that a pull request has slowed do not, and nobody knows which they are. */
void budget_for_pairs(struct workload *workload, int pairs);

#endif
