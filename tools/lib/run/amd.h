/* Finds and reads AMD's GPUs through sysfs. $KERNLAP_SYSTEM_ROOT names where /sys and /dev are, if not at /.
 */
#ifndef KERNLAP_RUN_AMD_H
#define KERNLAP_RUN_AMD_H

#include "run/gpu.h"

/* Those that this job may open, in the order of their addresses. Only data-centre cards have a product name,
 * and in a virtual machine not even they. One without counts only with `has_rocm`, as it may just drive a
 * display. */
struct gpus amd_list(struct arena *arena, bool has_rocm);

void amd_read(struct arena *arena, const struct gpu *gpu, struct gpu_reading *reading);

/* Adds the processes that hold memory on it. */
void amd_add_users(struct arena *arena, const struct gpu *gpu, struct gpu_users *users);

#endif
