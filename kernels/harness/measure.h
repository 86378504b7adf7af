/* Checks and times one row of a job whose inputs are ready on the host. */
#ifndef KERNLAP_HARNESS_MEASURE_H
#define KERNLAP_HARNESS_MEASURE_H

#include "harness/benchmark.h"
#include "harness/sampler.h"

struct subject {
    const struct benchmark *benchmark;
    void *state;
    const struct job *job;
    const struct row *row;
};

/* For both, a wrong result is a fault in the verdict. An error means that the kernel or the device failed. */

/* Makes one call, and checks it. */
int measure_once(struct subject *subject, struct verdict *verdict, struct error *err);

/* Warms up, checks a call, and takes samples only if it was right. */
int measure_row(struct subject *subject, const struct sampling_rule *rule, struct verdict *verdict,
                struct samples *samples, struct error *err);

/* Times the job's `compared` rows in turn. `samples` has what measure_row found for each row of the job. */
int measure_in_turn(const struct benchmark *benchmark, void *state, const struct job *job,
                    const struct samples *samples, const struct sampling_rule *rule, struct rounds *rounds,
                    struct error *err);

#endif
