/* The command line of a benchmark program: PROGRAM BENCHMARK [options]. */
#ifndef KERNLAP_HARNESS_COMMAND_H
#define KERNLAP_HARNESS_COMMAND_H

#include "harness/benchmark.h"

struct benchmark_program {
    const char *name;
    const struct backend *backend;
    const struct benchmark *const *benchmarks;
    size_t benchmark_count;
};

/* Returns the exit status. */
int benchmark_main(const struct benchmark_program *program, int argc, char **argv);

#endif
