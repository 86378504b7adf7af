/* The ragged sort on the host's processors. */
#ifndef KERNLAP_RAGGED_CPU_LAUNCH_H
#define KERNLAP_RAGGED_CPU_LAUNCH_H

#include "harness/benchmark.h"

extern const struct benchmark ragged_sort_on_cpu;

#endif
