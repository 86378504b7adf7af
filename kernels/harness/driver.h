/* Runs every case of a benchmark whose options are known. */
#ifndef KERNLAP_HARNESS_DRIVER_H
#define KERNLAP_HARNESS_DRIVER_H

#include "harness/benchmark.h"
#include "harness/sampler.h"

struct run {
    const struct benchmark *benchmark;
    void *state;
    struct device *device;
    struct sampling_rule rule;
    uint64_t seed;
    const char *results;     /* the file for result lines, or NULL */
    bool check_only;         /* each row is checked once, and nothing is timed */
    const char *load, *save; /* folders; with either, one call is made and nothing is timed */
};

/* Returns EXIT_FINE, EXIT_VERDICT if a row was incorrect, or -1. An incorrect row does not stop the rest. */
int driver_run(struct arena *arena, const struct run *run, struct error *err);

#endif
