/* A whole night on this machine: plan, run, store, judge, and build the dashboard. */
#ifndef KERNLAP_FLOW_NIGHT_H
#define KERNLAP_FLOW_NIGHT_H

#include "flow/defaults.h"
#include "flow/inquiry.h"
#include "flow/local_run.h"
#include "flow/telling.h"

struct night_request {
    struct plan_request plan;
    struct comparison_request gate; /* its policy, waivers and strictness */
    struct inquiry_options inquiry;
    double deadline_seconds;
    bool issues; /* whether it keeps them on GitHub */
    bool spread;
};

struct night {
    struct judgement judgement;
    const char *logs;
    const char *dashboard; /* its page; NULL if it was not built */
};

int night_run(struct arena *arena, struct night *night, struct project *project, struct night_request request,
              struct error *err);

#endif
