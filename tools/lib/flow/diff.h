/* A paired run of two revisions of the project, each built in a folder of its own. */
#ifndef KERNLAP_FLOW_DIFF_H
#define KERNLAP_FLOW_DIFF_H

#include "flow/local_run.h"
#include "flow/project.h"
#include "gate/comparison.h"

/* It names the user's checkout to both sides, for data that git ignores. */
#define CHECKOUT_VARIABLE "KERNLAP_CHECKOUT"

struct diff_request {
    struct plan_request plan;       /* its suites, selection and pairs */
    struct comparison_request gate; /* its policy, waivers and strictness */
    const char *base, *head;        /* revisions; NULL for the fork point, and for the working files */
    const char *setup;              /* a script, in place of the suites' own */
    struct strings command;         /* in place of suites */
    double deadline_seconds;
};

/* `logs` gets the folder that has them. */
int diff_run(struct arena *arena, struct judgement *judgement, const char **logs, struct project *project,
             struct diff_request request, struct error *err);

#endif
