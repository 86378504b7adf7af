/* How the own kernels share out C. The layout is TN, so a is [m][k], b is [n][k] and c is [n][m]. */
#ifndef KERNLAP_GEMM_GPU_SQUARE_CUH
#define KERNLAP_GEMM_GPU_SQUARE_CUH

#include "device/gpu/block.cuh"
#include "gemm/gpu/call.h"

constexpr int SQUARE = 128;

struct square_call {
    operands matrices;
    int m, n, k;
};

inline size_t squares_in(const square_call &call) {
    return (size_t)((call.m - 1) / SQUARE + 1) * (size_t)((call.n - 1) / SQUARE + 1);
}

/* Where a block's square starts, and how much of the matrix is left from there. */
struct square {
    size_t m, n;
    int m_left, n_left;
};

DEVICE square square_of_block(const square_call &call) {
    const unsigned along_m = (unsigned)((call.m - 1) / SQUARE + 1);
    const int m = (int)(blockIdx.x % along_m) * SQUARE, n = (int)(blockIdx.x / along_m) * SQUARE;
    return {(size_t)m, (size_t)n, call.m - m, call.n - n};
}

#endif
