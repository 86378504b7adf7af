/* A paired run of two revisions of the project, each built in a folder of its own. */
#ifndef KERNLAP_FLOW_DIFF_H
#define KERNLAP_FLOW_DIFF_H

#include "flow/defaults.h"
#include "flow/local_run.h"
#include "gate/comparison.h"

struct diff_request {
    struct plan_request plan;       /* its suites, selection and pairs */
    struct comparison_request gate; /* its policy, waivers and strictness */
    const char *base, *head;        /* revisions; NULL for the fork point, and for the working files */
    const char *setup;              /* a script, in place of the suites' own */
    struct strings command;         /* in place of suites */
    struct strings carry;           /* paths that both sides take from the working files */
    bool bisects;                   /* what is slower or broken is traced to its commit */
    double deadline_seconds;
};

/* `logs` gets the folder that has them. */
int diff_run(struct arena *arena, struct judgement *judgement, const char **logs, struct project *project,
             struct diff_request request, struct error *err);

#endif
