/* One execution of run-shard: where it ran, and how long it took against its limits. */
#ifndef KERNLAP_MODEL_JOB_H
#define KERNLAP_MODEL_JOB_H

#include <stdint.h>

#include "base/pairs.h"
#include "model/codec.h"

/* Only what is named here is ever recorded: dumps of whole environments have published access tokens. */
struct host {
    const char *name, *system, *cpu, *device, *driver;
    int cpu_count, device_count;
    struct pairs env;
};

/* What one side of a job measured. Jobs of release 0.1 have none of it. */
struct measured_code {
    const char *commit;                        /* NULL if its folder is no checkout */
    bool dirty;                                /* tracked files differ from the commit's */
    const char *files, *untracked, *variables; /* hashes of its code, its other files and its own variables */
};

struct job {
    const char *id, *shard, *platform, *node;
    int attempt;
    int64_t date;
    double estimate_seconds, budget_seconds, deadline_seconds, seconds;
    const char *stopped; /* why it ended before its last unit */
    struct host host;
    struct pairs versions; /* what the suites' `versions` printed */
    struct measured_code head, base;
    bool off_plan; /* its code is not the plan's commit, so the run can be no baseline */
};

struct jobs {
    LIST_OF(struct job);
};

extern const struct schema job_schema;

/* Whether the two are known to have measured other code, or with other side options. */
bool jobs_differ(const struct job *a, const struct job *b);

#endif
