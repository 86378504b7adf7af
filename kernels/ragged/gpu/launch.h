/* The ragged sort on a GPU. */
#ifndef KERNLAP_RAGGED_GPU_LAUNCH_H
#define KERNLAP_RAGGED_GPU_LAUNCH_H

#include "harness/benchmark.h"

extern const struct benchmark ragged_sort_on_gpu;

#endif
