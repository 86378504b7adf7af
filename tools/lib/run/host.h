/* Describes the machine for the journal. */
#ifndef KERNLAP_RUN_HOST_H
#define KERNLAP_RUN_HOST_H

#include "mask/masker.h"
#include "model/job.h"
#include "run/devices.h"
#include "run/signals.h"

struct host_probe {
    const struct environment *environment;
    const struct pairs *own; /* the suite's variables */
    const struct device_claim *claim;
    const struct masker *masker;
    struct signals *signals;
    double deadline;
};

/* The device is the claimed GPU, or the CPU where there is no nvidia-smi or every GPU is hidden. If
 * nvidia-smi fails, hangs or lacks the claimed GPUs, there is no device, and `fault` says why nothing may be
 * measured. */
struct host host_describe(struct arena *arena, const struct host_probe *probe, const char **fault);

#endif
