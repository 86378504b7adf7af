/* The two limits that other GPU benchmarks are held against: memory bandwidth, and the rate of the tile
 * primitive. Checked and not timed, they are also a quick test of a device's health. */
#ifndef KERNLAP_ROOFLINE_GPU_ROOFLINE_H
#define KERNLAP_ROOFLINE_GPU_ROOFLINE_H

#include "harness/benchmark.h"

extern const struct benchmark roofline_on_gpu;

#endif
