/* Divides a device's multiprocessors between two streams. Each vendor has its own way, in cuda/ and hip/. */
#ifndef KERNLAP_DEVICE_GPU_PARTITION_H
#define KERNLAP_DEVICE_GPU_PARTITION_H

#include "device/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_part {
    struct gpu_stream *stream;
    struct gpu_event *signal; /* the one to record on `stream`; NULL if any of the device's will do */
    int multiprocessors;      /* as the driver reports them */
    void *context;            /* the vendor's own */
};

/* "green context" or "CU mask". */
const char *gpu_partition_mechanism(void);

/* The first part gets `wanted`, rounded up as the device needs, and the second the rest. The parts come
 * zeroed, and are to be closed whether or not this succeeds. */
int gpu_partition(struct gpu_part parts[2], int wanted, const struct gpu_facts *facts, struct error *err);
int gpu_part_close(struct gpu_part *part, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
