/* Which GPU a rank gets. Call both before the process first uses the vendor's runtime. */
#ifndef KERNLAP_COLLECTIVES_GPU_VISIBLE_H
#define KERNLAP_COLLECTIVES_GPU_VISIBLE_H

#include "base/arena.h"

/* Fails if there is none. A child counts them, because a process that has used the runtime may not fork. */
int visible_count(int *count, struct error *err);

/* The harness takes the first GPU, so this rotates their order. The others stay visible, as direct copies
 * between GPUs need. */
int visible_put_first(struct arena *arena, int index, int count, struct error *err);

#endif
