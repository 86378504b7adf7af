/* A GPU's bandwidth within its own memory, and to and from the host's. */
#ifndef KERNLAP_BANDWIDTH_GPU_TRANSFERS_H
#define KERNLAP_BANDWIDTH_GPU_TRANSFERS_H

#include "harness/benchmark.h"

extern const struct benchmark bandwidth_on_gpu;

#endif
