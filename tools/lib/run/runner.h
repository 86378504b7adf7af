/* Runs one shard of a plan, and journals each result as it comes. */
#ifndef KERNLAP_RUN_RUNNER_H
#define KERNLAP_RUN_RUNNER_H

#include "checkout/project.h"
#include "model/inquiry.h"
#include "run/sides.h"
#include "run/signals.h"

struct run_request {
    const struct plan *plan;
    const char *shard, *folder;
    double started;          /* clock_seconds */
    double deadline_seconds; /* from `started`; 0 for the plan's */
    bool in_workflow;
    bool spread;             /* also if the plan does not say so */
    double job_seconds_used; /* before `started` */
    int job_attempt;
    struct side_options sides[SIDE_COUNT];
    const char *origin; /* the checkout that the sides are copies of, or NULL */
    /* `setup` installs into a Python environment of its own, also outside a paired run. */
    bool protects_python;

    /* Set by runner_inquire. */
    struct inquiry *inquiry;
    const struct project *project;
};

/* Returns EXIT_FINE if every unit of the shard has now succeeded or is skipped, else EXIT_VERDICT, or -1.
 * `problems` gets a line for each unit that went wrong, and one if the job stopped early. */
int runner_run(struct arena *arena, const struct run_request *request, struct signals *signals,
               struct strings *problems, struct error *err);

/* Measures the suspects of one of the inquiry's shards, in the project's own trees, and adds to their
 * evidence. The answers are also kept up to date in the request's folder. The request needs no plan and no
 * sides. The caller holds the project's cache. */
int runner_inquire(struct arena *arena, struct run_request request, struct inquiry *inquiry,
                   const struct project *project, struct signals *signals, struct error *err);

#endif
