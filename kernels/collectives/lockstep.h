/* Takes every rank through the harness's steps together. The ranks share each verdict, time and reading of
 * the clock, so all decide alike when to stop. Rank 0 reports. */
#ifndef KERNLAP_COLLECTIVES_LOCKSTEP_H
#define KERNLAP_COLLECTIVES_LOCKSTEP_H

#include "collectives/profile.h"
#include "harness/benchmark.h"
#include "harness/sampler.h"

/* Once every row is written and right, the last is called some more, and each rank leaves a trace of that. */
struct tracing {
    const char *folder; /* NULL for no trace */
    int calls;
};

struct lockstep {
    const struct team *team;
    const struct benchmark *benchmark; /* of one case; its `select`, `time` and options are not used */
    void *state;
    /* Hears each right row's median, before the next row is run. May be NULL. */
    void (*measured)(void *state, const struct row *row, double seconds);
    const char *outcome; /* the row that the benchmark's `compare` adds, or NULL */
    struct sampling_rule rule;
    uint64_t seed;
    const char *results; /* the file for result lines, or NULL */
    bool check_only;
    struct tracing tracing;
    struct profile *profile; /* by which the benchmark makes its calls, if it is traced */
};

/* Returns EXIT_FINE, EXIT_VERDICT if a row or a traced call was incorrect on any rank, or -1. A team of one
 * skips every row.
 */
int lockstep_run(const struct lockstep *run, struct error *err);

#endif
