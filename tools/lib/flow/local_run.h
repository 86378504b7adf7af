/* One plan, run as a single job on this machine, in a folder that keeps its plan and its logs. */
#ifndef KERNLAP_FLOW_LOCAL_RUN_H
#define KERNLAP_FLOW_LOCAL_RUN_H

#include "flow/planning.h"
#include "run/runner.h"

struct local_run {
    struct plan plan;
    const char *folder, *plan_path, *results; /* absolute */
    struct record record;                     /* set by local_run_measure */
};

/* Plans, and saves the plan in a new folder below `parent`. A plan for several platforms is refused. */
int local_run_plan(struct arena *arena, struct local_run *run, const struct plan_request *request,
                   const char *parent, struct error *err);

/* `job` gives the sides; the rest of it is filled in here. Units that fail are no error. */
int local_run_measure(struct arena *arena, struct local_run *run, struct run_request job,
                      struct signals *signals, struct error *err);

/* Measures the inquiry in the project's trees, and returns the folder that has its answers and logs. If that
 * goes wrong it warns, and the suspects without an answer get the reason. The caller holds the project's
 * cache. */
const char *local_run_inquire(struct arena *arena, const struct local_run *run, struct inquiry *inquiry,
                              const struct project *project, struct signals *signals);

/* Removes all but the newest few folders below `parent`. One that has the file `unless` stays. */
void local_runs_forget(struct arena *arena, const char *parent, const char *unless);

/* Writes a suite that measures one command, in whatever way it reports. `setup` may be NULL. */
int local_run_write_suite(struct arena *arena, const char *path, const struct strings *command,
                          const char *setup, struct error *err);

/* What to call the benchmark that a command runs: "scan" for `python -u bench/scan.py`. */
const char *command_title(struct arena *arena, const struct strings *command);

#endif
