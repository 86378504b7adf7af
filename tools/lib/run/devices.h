/* Which devices of this host a job may touch, and a lock that keeps other jobs off them. */
#ifndef KERNLAP_RUN_DEVICES_H
#define KERNLAP_RUN_DEVICES_H

#include "base/text.h"
#include "run/environment.h"

struct device_claim {
    bool whole_host;        /* for the lock */
    struct strings devices; /* indices or UUIDs, as *_VISIBLE_DEVICES gives them */
    bool sees_all;          /* for some command no variable narrows the devices */
    bool wants_gpu;         /* for some command CUDA_VISIBLE_DEVICES does not hide them all */
};

/* Adds what a command with these variables can see. Where nothing narrows that, it is the whole host. */
void device_claim_add(struct arena *arena, struct device_claim *claim, const struct environment *environment,
                      const struct pairs *own);

/* Whether a command can see the card that nvidia-smi lists with this index and UUID. */
bool device_claim_covers(const struct device_claim *claim, const char *index, const char *uuid);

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
