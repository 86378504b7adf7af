/* A GPU as a device of the harness: the first one that is visible, and one stream. */
#ifndef KERNLAP_DEVICE_GPU_GPU_H
#define KERNLAP_DEVICE_GPU_GPU_H

#include "device/device.h"
#include "device/gpu/timer.h"

struct gpu_device {
    struct device device;
    const char *cache, *least_clock; /* the options, as they were typed */
    struct gpu_facts facts;
    struct gpu_stream *stream; /* launches go here, or are joined to it, if they are to be timed */
    struct gpu_timer timer;
};

extern const struct backend gpu_backend;

/* For a failed clean-up, which cannot change a result. After a kernel's fault every call fails alike, so only
 * the first is printed. */
void gpu_warn_once(const struct error *err);

/* For a device that gpu_backend opened. */
static inline struct gpu_device *gpu_of(struct device *device) {
    return (struct gpu_device *)device;
}

#endif
