/* The CPU kernels, each for one head of one sequence. */
#ifndef KERNLAP_LINATTN_CPU_KERNEL_H
#define KERNLAP_LINATTN_CPU_KERNEL_H

#include "linattn/cpu/workspace.h"
#include "linattn/variant.h"

/* The pointers are to this head's first token, and NULL where the problem has no such tensor. */
struct head {
    const struct variant *variant;
    size_t index, tokens, dim;
    size_t stride, scalar_stride; /* floats between tokens, in a [B,T,H,D] and in a [B,T,H] tensor */
    const float *q, *k, *v, *g, *beta, *a_log, *bias, *d_o;
    float *o, *dq, *dk, *dv, *dg, *dbeta;

    /* The forward writes these for the backward. They are NULL if none will follow. */
    float *checkpoints;
    float *residuals; /* R of the delta rule: [tokens][dim] */
};

/* `scratch` has workspace_floats floats. */
typedef void head_kernel(const struct head *head, float *scratch);

struct head_kernels {
    head_kernel *forward, *backward;
};

/* The first two exist only on x86-64. */
extern const struct head_kernels head_kernels_avx512, head_kernels_avx2, head_kernels_portable;

#endif
