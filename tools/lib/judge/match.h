/* What every comparison shares: the series of the head and of its baseline, and what an absent or failed one
 * means. */
#ifndef KERNLAP_JUDGE_MATCH_H
#define KERNLAP_JUDGE_MATCH_H

#include "judge/lineage.h"
#include "judge/policy.h"
#include "model/finding.h"

/* A series that the head has measured. */
struct subject {
    const struct line_group *group;
    const struct row *base; /* NULL if the base has no good value for it */
    double threshold;
};

/* Sets the verdict. It finds `finding` with the head's row, as `new`. */
typedef void series_judge(void *context, struct finding *finding, const struct subject *subject);

/* Adds a finding for each gated series of the head, for each row that it lacks, and for each series that only
 * the base has. Then it applies the suites' `competitors` and `min-speedup`. */
void match_series(struct judgement *judgement, const struct lineage *lineage, const struct base_rows *base,
                  const struct policy *policy, series_judge *judge, void *context);

/* Makes the finding `incomparable` if the two measurements say nothing of each other, and returns whether it
 * did. That fails the gate, unless the cause is a new revision. */
bool judge_incomparable(struct arena *arena, struct finding *finding, const struct row *base);

/* Judges one value against another. A gain beyond `better` is given the kind `gain`. */
void judge_values(struct arena *arena, struct finding *finding, const struct row *base, double worse,
                  double better, enum verdict gain);

/* Two finished runs, by the threshold alone. */
void judge_files(struct judgement *judgement, const struct run_index *head, const struct run_index *base,
                 const struct policy *policy);

#endif
