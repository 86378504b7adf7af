/* Goes on from a paired run of two commits to the commits between them that are to blame. */
#ifndef KERNLAP_FLOW_BISECT_H
#define KERNLAP_FLOW_BISECT_H

#include "flow/local_run.h"
#include "judge/policy.h"
#include "model/finding.h"

struct bisection {
    const struct local_run *run;
    const struct project *project;
    struct commit_range range;
    const struct policy *policy;
    struct strings command; /* in place of a suite, if it is set */
    struct strings carry;   /* paths that every commit takes from the working files */
    double seconds;
};

/* Gives the run's findings that are slower or broken their culprits, or the reason that they have none. */
void bisect_findings(struct judgement *judgement, const struct bisection *bisection, struct signals *signals);

#endif
