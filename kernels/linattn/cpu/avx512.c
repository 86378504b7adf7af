/* The kernels, compiled for AVX-512. */
#include "linattn/cpu/kernel.h"

#ifdef __x86_64__
#define SIMD_AVX512
#include "linattn/cpu/backward.h"
#include "linattn/cpu/forward.h"

const struct segment_kernels segment_kernels_avx512 = {segment_forward, segment_backward, segment_skim};
#endif
