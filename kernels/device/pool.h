/* Threads that outlive a kernel call, so that no timing includes starting one. */
#ifndef KERNLAP_DEVICE_POOL_H
#define KERNLAP_DEVICE_POOL_H

#include "base/arena.h"

struct pool;

typedef void pool_task(void *context, size_t task, size_t thread);

/* The caller counts as thread 0. */
int pool_start(struct arena *arena, struct pool **started, size_t threads, struct error *err);
void pool_stop(struct pool *pool);

/* Keeps thread i on cpus[i], until pool_unpin. If that is refused, no thread stays pinned. */
int pool_pin(struct pool *pool, const int *cpus, struct error *err);
void pool_unpin(struct pool *pool);

/* Runs tasks 0 to count - 1 and waits for them. Thread i always takes task i, and the rest go to whichever is
 * free. So a warm-up call reaches every thread that a timed call can use, and `thread` is below `count`. */
void pool_run(struct pool *pool, pool_task *task, void *context, size_t count);

#endif
