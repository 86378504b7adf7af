/* The kernel, compiled for AVX-512. */
#include "ragged/cpu/kernel.h"

#ifdef __x86_64__
#define SIMD_AVX512
#define MOVE_TOKENS move_tokens_avx512
#include "ragged/cpu/move.h"
#endif
