/* The host's processors as a device: a pool of threads and an instruction set. */
#ifndef KERNLAP_DEVICE_CPU_H
#define KERNLAP_DEVICE_CPU_H

#include "device/device.h"
#include "device/isa.h"
#include "device/pool.h"

struct cpu_device {
    struct device device;
    int threads;            /* 0 asks for one on each CPU that the process may use */
    const char *wanted_isa; /* NULL asks for the widest */
    enum isa isa;
    struct pool *pool;
};

extern const struct backend cpu_backend;

/* For a device that cpu_backend opened. */
static inline struct cpu_device *cpu_of(struct device *device) {
    return (struct cpu_device *)device;
}

#endif
