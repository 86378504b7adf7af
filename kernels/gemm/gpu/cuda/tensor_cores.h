/* What NVIDIA's tensor cores have. cuBLASLt offers nothing both where they lack a precision and where it is
 * broken, and only the first may be skipped. */
#ifndef KERNLAP_GEMM_GPU_CUDA_TENSOR_CORES_H
#define KERNLAP_GEMM_GPU_CUDA_TENSOR_CORES_H

#include "gemm/product.h"

static inline const char *tensor_cores_lack(const struct arithmetic *wanted, int capability) {
    if (wanted->tensor_cores && wanted->input == FORMAT_FP32 && !wanted->tf32)
        return "NVIDIA's tensor cores have no FP32";
    return wanted->input == FORMAT_FP8 && capability < 89 ? "FP8 needs compute capability 8.9" : NULL;
}

/* Small or unaligned shapes may have no such kernel, nor may FP64 outside the parts that are made for it. */
static inline bool tensor_kernel_is_due(const struct product *p, int capability) {
    const bool ordinary = p->m >= 1024 && p->n >= 1024 && p->k >= 1024 && (p->m | p->n | p->k) % 16 == 0;
    const bool fast_fp64 = capability == 80 || capability == 90 || capability == 100;
    return p->arithmetic.tensor_cores && ordinary && !tensor_cores_lack(&p->arithmetic, capability) &&
           (p->arithmetic.input != FORMAT_FP64 || fast_fp64);
}

#endif
