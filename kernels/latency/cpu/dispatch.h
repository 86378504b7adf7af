/* The CPU's counterpart of a kernel launch: a round of the thread pool with nothing to do. */
#ifndef KERNLAP_LATENCY_CPU_DISPATCH_H
#define KERNLAP_LATENCY_CPU_DISPATCH_H

#include "harness/benchmark.h"

extern const struct benchmark latency_on_cpu;

#endif
