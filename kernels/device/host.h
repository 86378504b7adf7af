/* What Linux says of this machine. `root` goes before /proc and /sys, and is "" outside tests. */
#ifndef KERNLAP_DEVICE_HOST_H
#define KERNLAP_DEVICE_HOST_H

#include "base/arena.h"

/* The CPUs that this process may run on; at least 1. */
int host_usable_cpus(void);

/* A CPU for each of `count` threads: the first usable ones, again and again if they are too few. Those of one
 * core come together, so that a run of them shares few cores with the rest. */
int host_choose_cpus(struct arena *arena, const char *root, int *cpus, size_t count, struct error *err);

const char *host_cpu_model(struct arena *arena, const char *root);

/* The version of a loaded kernel module, such as a GPU's driver; NULL if it gives none. */
const char *host_module_version(struct arena *arena, const char *root, const char *module);

/* The bytes that this process can fill without being killed for it: the least of the available memory and the
 * limits of its control groups. Infinite if none of them can be read. */
double host_free_memory(const char *root);

#endif
