/* All that the harness knows of what it measures on: a name, a timer, and perhaps a memory of its own. */
#ifndef KERNLAP_DEVICE_DEVICE_H
#define KERNLAP_DEVICE_DEVICE_H

#include "base/options.h"

struct device;

/* Starts one call of a kernel. It need not have finished on return. */
typedef int device_launch(void *context, struct error *err);

struct device_memory {
    int (*allocate)(struct device *device, void **address, size_t bytes, struct error *err);
    void (*release)(struct device *device, void *address);
    int (*upload)(struct device *device, void *address, const void *host, size_t bytes, struct error *err);
    int (*download)(struct device *device, void *host, const void *address, size_t bytes, struct error *err);
};

/* A back end's own struct starts with this one. */
struct device {
    const char *model;                  /* recorded with each result */
    const char *setup;                  /* for a person: "avx2, 4 threads" */
    const struct device_memory *memory; /* NULL if kernels work in the host's memory */

    /* Launches `calls` times, waits for the last to finish, and gives the time that they took together. */
    int (*time)(struct device *device, device_launch *launch, void *context, size_t calls, double *seconds,
                struct error *err);
};

struct backend {
    const struct option_spec *options; /* their offsets are into the back end's struct */
    size_t option_count;
    size_t size; /* of that struct, which `open` gets zeroed but for the options */
    int (*open)(struct device *device, struct arena *arena, struct error *err);
    void (*close)(struct device *device);
};

#endif
