/* A lock that keeps other jobs on this host off a job's devices. */
#ifndef KERNLAP_RUN_DEVICE_LOCK_H
#define KERNLAP_RUN_DEVICE_LOCK_H

#include "run/devices.h"

struct device_claim {
    bool whole_host; /* some command sees no device that could be named */
    struct visible_devices devices;
};

struct device_lock {
    const char *path;
    int fd;
};

/* The kernel drops the lock when its holder dies, so none is ever stale. */
int device_lock_open(struct device_lock *lock, struct error *err);

/* Takes all of the claim or none of it, without waiting. Returns 1 if taken, 0 if busy, or -1. */
int device_lock_try(const struct device_lock *lock, const struct device_claim *claim, struct error *err);
void device_lock_close(struct device_lock *lock);

#endif
