/* The host's memory bandwidth, by a copy that all threads share. */
#ifndef KERNLAP_BANDWIDTH_CPU_COPY_H
#define KERNLAP_BANDWIDTH_CPU_COPY_H

#include "harness/benchmark.h"

extern const struct benchmark bandwidth_on_cpu;

#endif
