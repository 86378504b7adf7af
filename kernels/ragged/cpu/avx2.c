/* The kernel, compiled for AVX2 with FMA. */
#include "ragged/cpu/kernel.h"

#ifdef __x86_64__
#define SIMD_AVX2
#define MOVE_TOKENS move_tokens_avx2
#include "ragged/cpu/move.h"
#endif
