/* The CPU kernel, on float32. */
#ifndef KERNLAP_RAGGED_CPU_KERNEL_H
#define KERNLAP_RAGGED_CPU_KERNEL_H

#include "ragged/call.h"

/* Moves tokens `first` to `end` - 1. With `streaming` it writes past the caches, and every row must start a
 * cache line. */
typedef void token_mover(const struct movement *call, size_t first, size_t end, bool streaming);

/* The first two exist only on x86-64. */
token_mover move_tokens_avx512, move_tokens_avx2, move_tokens_portable;

#endif
