/* Describes the machine for the journal, and finds the job's GPUs on it. */
#ifndef KERNLAP_RUN_HOST_H
#define KERNLAP_RUN_HOST_H

#include "mask/masker.h"
#include "model/job.h"
#include "run/device_lock.h"
#include "run/nvidia.h"

struct device_views {
    LIST_OF(struct device_view);
};

struct host_probe {
    const struct environment *environment;
    const struct pairs *own;   /* the suite's variables */
    struct device_views views; /* of the job's commands */
    const struct masker *masker;
    struct signals *signals;
    double deadline;
    bool spreads; /* the job can do without some of its GPUs */
};

struct host_survey {
    struct host host;
    struct gpus listed; /* all that the host shows to this job */
    struct nvidia_smi smi;
    struct device_claim claim;
    const char *fault; /* why nothing may be measured */
};

/* The device is the job's GPU, or the CPU where there is no nvidia-smi or every GPU is hidden. If nvidia-smi
 * fails, hangs or lacks the job's GPUs, there is no device, and that is a fault. */
struct host_survey host_survey(struct arena *arena, const struct host_probe *probe);

#endif
