/* A suite's `competitors` and `min-speedup`. */
#ifndef KERNLAP_JUDGE_COMPETITORS_H
#define KERNLAP_JUDGE_COMPETITORS_H

#include "judge/policy.h"
#include "judge/run_index.h"
#include "model/finding.h"

/* Equal for a row and its competitors. With `any_variant`, also for those that another variant measured. */
const char *contest_key(struct arena *arena, const struct row *row, const struct unit_key *terms,
                        bool any_variant);

/* Makes the finding `waived` if it is about a competitor's row, and could fail. `unit` is the head's, or
 * NULL. */
void competitor_waive(struct arena *arena, struct finding *finding, const struct policy *policy,
                      const struct unit_key *unit);

/* Holds each row that has a `min-speedup` against its best competitor in the same run. `behind` takes the
 * place of a verdict that does not fail, and stands beside any other. If `competitors` is misspelt,
 * the row was not compared, and fails as `inconclusive`. */
void competitors_judge_speedups(struct judgement *judgement, const struct run_index *head,
                                const struct policy *policy);

#endif
