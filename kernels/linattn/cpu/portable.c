/* The kernels, compiled for whatever the compiler targets by default: SSE2 on x86-64, NEON on aarch64. */
#include "linattn/cpu/backward.h"
#include "linattn/cpu/forward.h"

const struct segment_kernels segment_kernels_portable = {segment_forward, segment_backward, segment_skim};
