/* The benchmarks of collectives, each written once over a team. */
#ifndef KERNLAP_COLLECTIVES_WORKLOAD_H
#define KERNLAP_COLLECTIVES_WORKLOAD_H

#include "collectives/profile.h"
#include "harness/benchmark.h"

/* A workload's own state starts with this. */
struct problem {
    const struct team *team;
    struct profile *profile;
    const char *shape;
    int n, k, m;           /* (n by k) (k by m) */
    int kernels, elements; /* that run beside one all-reduce, and that it sums */
};

/* A shape must have the letters of this one. A count of 0 is one that the workload does not take. */
struct default_sizes {
    const char *shape;
    int kernels, elements;
};

struct workload {
    struct benchmark benchmark;
    struct default_sizes sizes, small_sizes;
    bool traced; /* all its calls go by the profile */
    void (*measured)(void *state, const struct row *row, double seconds); /* as in lockstep.h */
};

extern const struct workload mul_beside_all_reduce, matmul_beside_all_reduce, layer_beside_all_reduces;
extern const struct workload sharded_with_all_reduce, sharded_with_all_gather;

/* `words` must be one workload's name. Here and in the list, `other` is a benchmark with options of its own,
 * which is chosen before any are read. */
int workload_choose(struct arena *arena, const struct strings *words, const struct benchmark *other,
                    const struct workload **chosen, struct error *err);

/* Fills in what the options left out, and reads the shape. */
int workload_complete(const struct workload *workload, struct problem *problem, struct error *err);

/* For --help. */
struct subcommand_list workload_list(struct arena *arena, const struct benchmark *other);

#endif
