/* Matrix products on a GPU: by the vendor's library, or by our own kernel where that has none. */
#ifndef KERNLAP_GEMM_GPU_ENGINE_H
#define KERNLAP_GEMM_GPU_ENGINE_H

#include "harness/benchmark.h"

extern const struct benchmark gemm_on_gpu, blas_on_gpu;

#endif
