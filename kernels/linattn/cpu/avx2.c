/* The kernels, compiled for AVX2 with FMA. */
#include "linattn/cpu/kernel.h"

#ifdef __x86_64__
#define SIMD_AVX2
#include "linattn/cpu/backward.h"
#include "linattn/cpu/forward.h"

const struct head_kernels head_kernels_avx2 = {head_forward, head_backward};
#endif
