/* Watches a job's GPUs round each attempt, for whatever may have slowed it that is not its own doing. */
#ifndef KERNLAP_RUN_GPU_WATCH_H
#define KERNLAP_RUN_GPU_WATCH_H

#include <sys/types.h>

#include "model/attempt.h"
#include "run/host.h"

struct gpu_look {
    struct gpu_reading reading;
    char stranger[96]; /* a process that is not the job's; empty if there is none */
    double time;       /* clock_seconds */
};

/* With no GPU it does nothing. */
struct gpu_watch {
    struct arena *arena;
    struct gpus gpus;
    struct nvidia_smi smi;
    pid_t job;            /* run-shard, whose descendants are no strangers */
    struct gpu_users own; /* those that came with `setup`. A container cannot tell them by descent */
    bool is_blind;        /* nvidia-smi gives no readings here */
    struct gpu_look before;
    pid_t sampler;
    struct gpu_reading *during; /* shared with the sampler */
};

struct gpu_watch gpu_watch_of(struct arena *arena, const struct host_survey *survey);

/* Call these round `setup`, which may start a server on the GPU. */
struct gpu_users gpu_watch_users(const struct gpu_watch *watch, struct arena *arena);
void gpu_watch_adopt_newcomers(struct gpu_watch *watch, const struct gpu_users *earlier);

/* Call these round an attempt: the second once all its processes have ended. Whoever is on the GPU then, or
 * was before, is a stranger. */
void gpu_watch_begin(struct gpu_watch *watch);
struct gpu_notes gpu_watch_end(struct gpu_watch *watch, struct arena *arena);

/* The UUID of one that the host no longer lists, or NULL. */
const char *gpu_watch_lost_gpu(const struct gpu_watch *watch);

#endif
