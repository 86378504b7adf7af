/* The linattn benchmark on the CPU back end. */
#ifndef KERNLAP_LINATTN_CPU_LAUNCH_H
#define KERNLAP_LINATTN_CPU_LAUNCH_H

#include "harness/benchmark.h"

/* Its state starts with a struct linattn. */
extern const struct benchmark linattn_on_cpu;

#endif
