/* The benchmarks of collectives, each written once over a team. */
#ifndef KERNLAP_COLLECTIVES_WORKLOAD_H
#define KERNLAP_COLLECTIVES_WORKLOAD_H

#include "collectives/team.h"
#include "harness/benchmark.h"

/* A workload's own state starts with this. */
struct problem {
    const struct team *team;
    const char *shape;
    int n, k, m;           /* (n by k) (k by m) */
    int kernels, elements; /* that run beside one all-reduce, and that it sums */
};

struct workload {
    struct benchmark benchmark;
    const char *shape, *small_shape; /* its defaults, whose letters a shape must have */
    bool overlaps;                   /* it takes `kernels` and `elements` */
    void (*measured)(void *state, const struct row *row, double seconds); /* as in lockstep.h */
};

extern const struct workload mul_beside_all_reduce, matmul_beside_all_reduce;
extern const struct workload sharded_with_all_reduce, sharded_with_all_gather;

#endif
