/* What every copy's benchmark has: a size, a random source, and an exact comparison. */
#ifndef KERNLAP_BANDWIDTH_BANDWIDTH_H
#define KERNLAP_BANDWIDTH_BANDWIDTH_H

#include "harness/benchmark.h"

/* A benchmark's state starts with this. */
struct bandwidth {
    int mebibytes; /* the option */
    struct device *device;
    struct tensor *source, *copy;
};

extern const struct option_spec bandwidth_options[1];

int bandwidth_select(void *state, struct arena *arena, const char *load, size_t *case_count,
                     struct error *err);

/* Declares both tensors, and gives the row `copy`, which counts each byte as read and as written. */
struct row bandwidth_plan(struct bandwidth *bandwidth, struct job *job);

void bandwidth_generate(void *state, uint64_t seed);

/* Adds a fault unless `copied`, in the host's memory, is the source. */
void bandwidth_compare(const struct bandwidth *bandwidth, const float *copied, struct verdict *verdict);

#endif
