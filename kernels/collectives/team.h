/* Ranks that run one program, each a process with a device of its own. What is written against this header
 * runs unchanged over MPI, NCCL and RCCL.
 *
 * Every rank must make the same calls in the same order. One that fails just exits, and whatever started the
 * ranks then ends the others. */
#ifndef KERNLAP_COLLECTIVES_TEAM_H
#define KERNLAP_COLLECTIVES_TEAM_H

#include "harness/benchmark.h"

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

/* A moment by the device's clock, which a GPU knows only once it has come to it. It starts zeroed. */
struct stamp {
    double seconds;          /* on a CPU */
    struct gpu_event *event; /* on a GPU */
};

struct device_clock {
    /* Of when the computation that is queued so far ends. */
    int (*stamp)(struct device *device, struct stamp *stamp, struct error *err);
    /* The device must have passed both. */
    int (*between)(double *seconds, const struct stamp *first, const struct stamp *second, struct error *err);
    int (*release)(struct stamp *stamp, struct error *err); /* NULL if a stamp holds nothing */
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
    /* Has the next collective's start and end stamped. They must stay in place until it is joined. */
    void (*stamp_next)(struct stamp *start, struct stamp *end);
    /* Keeps later collectives on these CPUs. NULL on a GPU. */
    int (*pin)(const int *cpus, size_t count, struct error *err);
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
    const struct device_clock *clock;
    const char *(*matmul_name)(void); /* the library's routine */
    int (*matmul)(struct device *device, const struct matmul *call, struct error *err);
    int (*square)(struct device *device, float *to, const float *from, size_t count, struct error *err);
    const struct benchmark *ragged_sort;
    const struct backend *ragged_device; /* it has all of the rank's units, for the budgets to divide */
    bool small_sizes;                    /* it is too slow for the sizes that suit a GPU */
};

int team_barrier(const struct team *team, struct error *err);

/* Replaces `value` with the largest that any rank has. */
int team_largest(const struct team *team, double *value, struct error *err);

/* Replaces `lap` with the longest time and the lowest clock of any rank. It is throttled if any was. */
int team_slowest(const struct team *team, struct lap *lap, struct error *err);

#endif
