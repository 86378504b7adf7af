/* The kernels, compiled for whatever the compiler targets by default: SSE2 on x86-64, NEON on aarch64. */
#include "linattn/cpu/backward.h"
#include "linattn/cpu/forward.h"

const struct head_kernels head_kernels_portable = {head_forward, head_backward};
