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

struct job {
    const char *id, *shard, *platform, *node;
    int attempt;
    int64_t date;
    double estimate_seconds, budget_seconds, deadline_seconds, seconds;
    const char *stopped; /* why it ended before its last unit */
    struct host host;
};

struct jobs {
    LIST_OF(struct job);
};

extern const struct schema job_schema;

#endif
