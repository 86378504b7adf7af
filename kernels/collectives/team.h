/* Ranks that run one program, each a process with a device of its own. What is written against this header
 * runs unchanged over MPI, NCCL and RCCL.
 *
 * Every rank must make the same calls in the same order. One that fails just exits, and whatever started the
 * ranks then ends the others. */
#ifndef KERNLAP_COLLECTIVES_TEAM_H
#define KERNLAP_COLLECTIVES_TEAM_H

#include "device/device.h"

enum { MOST_RANKS = 256, MOST_MESSAGE_BYTES = 512 };

struct team {
    const struct team_backend *backend;
    int rank, size;
    const char *why_alone; /* why there is one rank, where that was not asked for */
    struct device *device;
};

/* c = a b in row-major float32, where a is n by k and b is k by m. */
struct matmul {
    float *c;
    const float *a, *b;
    int n, k, m;
};

/* Collectives on the devices' memory. One starts after the computation that was queued before it, and runs
 * beside what is queued next. Each must be joined before another starts or the ranks share a message. */
struct transport {
    const char *(*name)(void);
    int (*connect)(const struct team *team, struct error *err);
    int (*disconnect)(struct error *err);
    int (*start_all_reduce)(float *sum, const float *part, size_t count, struct error *err);
    /* `count` is of one rank's part. The whole has them in the order of the ranks. */
    int (*start_all_gather)(float *whole, const float *part, size_t count, struct error *err);
    /* Makes later computation, and the device's timer, wait for the collective. */
    int (*join)(struct error *err);
};

struct team_backend {
    /* Starts `wanted` ranks, or with 0 the default number, and returns in each with `rank` and `size` set.
     * The process that started them never returns, unless it fails to. `argv` is the program's. */
    int (*assemble)(struct team *team, struct arena *arena, int wanted, char **argv, struct error *err);
    int (*disband)(struct error *err);

    /* Gives every rank the message of each, in the host's memory. It returns once all have called it. */
    int (*share)(void *all, const void *mine, size_t bytes, struct error *err);

    const struct backend *device;
    const struct transport *transport;
    int (*matmul)(struct device *device, const struct matmul *call, struct error *err);
    int (*square)(struct device *device, float *to, const float *from, size_t count, struct error *err);
    bool small_sizes; /* it is too slow for the sizes that suit a GPU */
};

int team_barrier(const struct team *team, struct error *err);

/* Replaces `value` with the largest that any rank has. */
int team_largest(const struct team *team, double *value, struct error *err);

/* Replaces `lap` with the longest time and the lowest clock of any rank. It is throttled if any was. */
int team_slowest(const struct team *team, struct lap *lap, struct error *err);

#endif
