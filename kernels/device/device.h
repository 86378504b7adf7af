/* All that the harness knows of what it measures on: a name, a timer, and perhaps a memory of its own. */
#ifndef KERNLAP_DEVICE_DEVICE_H
#define KERNLAP_DEVICE_DEVICE_H

#include "base/options.h"
#include "base/pairs.h"

struct device;

/* Starts one call of a kernel. It need not have finished on return. */
typedef int device_launch(void *context, struct error *err);

/* Calls that are timed together. */
struct batch {
    device_launch *launch;
    void *context;
    size_t calls;
    bool hot; /* they follow each other at once, even on a device that would empty its cache between them */
    size_t forks; /* how often one call passes work to another stream and back */
};

/* What the timer found. */
struct lap {
    double seconds;  /* for all the calls */
    double clock_hz; /* 0 if the device does not measure it */
    bool throttled;  /* the clock was too low for the time to count */
};

/* Each has finished when it returns. */
struct device_memory {
    int (*available)(struct device *device, size_t *bytes, struct error *err);
    int (*allocate)(struct device *device, void **address, size_t bytes, struct error *err);
    void (*release)(struct device *device, void *address);
    int (*fill)(struct device *device, void *address, int byte, size_t bytes, struct error *err);
    int (*upload)(struct device *device, void *address, const void *host, size_t bytes, struct error *err);
    int (*download)(struct device *device, void *host, const void *address, size_t bytes, struct error *err);
};

/* A back end's own struct starts with this one. */
struct device {
    const char *model, *driver;         /* recorded with each result; the driver may be NULL */
    const char *setup;                  /* for a person: "avx2, 4 threads" */
    struct pairs params;                /* options that make each row a different series */
    const struct device_memory *memory; /* NULL if kernels work in the host's memory */

    /* Launches the calls, and waits for the last to finish. `lap` comes zeroed. */
    int (*time)(struct device *device, const struct batch *batch, struct lap *lap, struct error *err);

    /* Waits for an untimed call. NULL if a launch returns only when it is done. */
    int (*finish)(struct device *device, struct error *err);
};

struct backend {
    const struct option_spec *options; /* their offsets are into the back end's struct */
    size_t option_count;
    size_t size; /* of that struct, which `open` gets zeroed but for the options */
    int (*open)(struct device *device, struct arena *arena, struct error *err);
    void (*close)(struct device *device);
};

#endif
