/* What every comparison shares: which series are gated, and what an absent or failed one means. */
#ifndef KERNLAP_JUDGE_MATCH_H
#define KERNLAP_JUDGE_MATCH_H

#include "judge/finding.h"
#include "judge/sheet.h"

struct policy {
    struct number threshold; /* where the suite sets none */
    struct strings metrics;  /* empty: each row's first */
};

/* A series that the head has measured. */
struct subject {
    const struct line_group *group;
    const struct row *base; /* NULL if the base has no good value for it */
    double threshold;
};

/* Sets the verdict. It finds `finding` with the head's row, as `new`. */
typedef void series_judge(void *context, struct finding *finding, const struct subject *subject);

/* Adds a finding for each gated series of the head, for each row that it lacks, and for each series that only
 * the base has. */
void match_series(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                  const struct policy *policy, series_judge *judge, void *context);

/* The lines of the group that the policy gates. */
struct rows gated_lines(struct arena *arena, const struct line_group *group, const struct policy *policy);

/* Judges one value against another. A gain beyond `better` is given the kind `gain`. */
void judge_values(struct arena *arena, struct finding *finding, const struct row *base, double worse,
                  double better, enum finding_kind gain);

/* Two finished runs, by the threshold alone. */
void judge_files(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                 const struct policy *policy);

/* A metric with no direction has changed, but nothing says whether for the worse. */
void doubt_direction(struct finding *finding);

#endif
