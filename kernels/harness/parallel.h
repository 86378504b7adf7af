/* The host's untimed work on large tensors, which on one thread takes far longer than a GPU's samples. */
#ifndef KERNLAP_HARNESS_PARALLEL_H
#define KERNLAP_HARNESS_PARALLEL_H

#include "device/device.h"

/* Enough elements to be worth a thread. */
enum { PIECE_ELEMENTS = 1 << 18 };

/* Every usable CPU for a device with a memory of its own. Otherwise 1: a page lies near the thread that first
 * touches it, so more threads would change the time of a CPU's kernel. */
size_t parallel_threads(const struct device *device);

typedef void range_task(void *context, size_t first, size_t end);

/* Covers 0 to `count` with ranges that start at the multiples of `piece`, however many the threads. So a task
 * that writes only within its range gives the same result on any host. */
void parallel_ranges(size_t threads, size_t count, size_t piece, range_task *task, void *context);

#endif
