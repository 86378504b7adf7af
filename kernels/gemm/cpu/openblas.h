/* Matrix products on the CPU, by OpenBLAS. */
#ifndef KERNLAP_GEMM_CPU_OPENBLAS_H
#define KERNLAP_GEMM_CPU_OPENBLAS_H

#include "harness/benchmark.h"

extern const struct benchmark gemm_on_cpu, blas_on_cpu;

#endif
