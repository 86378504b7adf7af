/* How long it takes to launch a kernel that does nothing. */
#ifndef KERNLAP_LATENCY_GPU_LATENCY_H
#define KERNLAP_LATENCY_GPU_LATENCY_H

#include "harness/benchmark.h"

extern const struct benchmark latency_on_gpu;

#endif
