/* Tells the reviewer how a pull request has changed the suites that gate it. */
#ifndef KERNLAP_JUDGE_SUITE_REVIEW_H
#define KERNLAP_JUDGE_SUITE_REVIEW_H

#include "judge/lineage.h"
#include "model/finding.h"

/* It also adds a finding for each row of a unit that only the base has. */
void review_suites(struct judgement *judgement, const struct lineage *lineage, const struct plan *plan);

/* Names each side's commit. It also warns if the sides are the same, as then nothing was compared but noise.
 */
void review_sides(struct judgement *judgement, const struct jobs *jobs);

/* Lists the rows whose first metric has changed, as later pull requests will be gated on the new one. */
void review_first_metrics(struct judgement *judgement, const struct run_index *head,
                          const struct base_rows *base);

#endif
