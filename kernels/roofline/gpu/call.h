/* What the host gives the roofline's kernels, and the functions that launch them. */
#ifndef KERNLAP_ROOFLINE_GPU_CALL_H
#define KERNLAP_ROOFLINE_GPU_CALL_H

#include "device/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `bytes` is a multiple of 16. */
struct copy_call {
    void *to;
    const void *from;
    size_t bytes;
};

enum {
    PRODUCT_SIDE = 16,
    PRODUCT_CHAINS = 4, /* sums that a warp works on in turn, so that none waits for its last step */
    PRODUCT_WARPS = 4,  /* in a block */
};

/* Each warp adds a b' to each of its sums, `steps` times. All matrices are PRODUCT_SIDE square. */
struct product_call {
    const bf16 *a; /* [PRODUCT_SIDE][PRODUCT_CHAINS][PRODUCT_SIDE]: one for each chain, side by side */
    const bf16 *b;
    float *sums; /* [blocks][PRODUCT_WARPS][PRODUCT_CHAINS] matrices */
    int blocks, steps;
};

int roofline_copy(const struct copy_call *call, struct gpu_stream *stream, struct error *err);
int roofline_multiply(const struct product_call *call, struct gpu_stream *stream, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
