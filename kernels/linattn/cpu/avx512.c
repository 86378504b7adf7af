/* The kernels, compiled for AVX-512. */
#include "linattn/cpu/kernel.h"

#ifdef __x86_64__
#define SIMD_AVX512
#include "linattn/cpu/backward.h"
#include "linattn/cpu/forward.h"

const struct head_kernels head_kernels_avx512 = {head_forward, head_backward};
#endif
