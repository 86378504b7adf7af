/* The linattn benchmark on the GPU back end. */
#ifndef KERNLAP_LINATTN_GPU_LAUNCH_H
#define KERNLAP_LINATTN_GPU_LAUNCH_H

#include "harness/benchmark.h"

extern const struct benchmark linattn_on_gpu;

#endif
