/* Judges a paired run. */
#ifndef KERNLAP_JUDGE_PAIRED_H
#define KERNLAP_JUDGE_PAIRED_H

#include "judge/match.h"

/* `head` is the index of the plan's results. */
void judge_pairs(struct judgement *judgement, const struct run_index *head, const struct plan *plan,
                 const struct policy *asked);

#endif
