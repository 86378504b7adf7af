/* The CPU kernels, each for one segment of one head of one sequence. */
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

    /* The columns of v and o that this task takes. A forward's are independent, so threads can share a head.
     */
    size_t first_value, values;

    /* S, or in the backward G', carried from one segment to the next. It has state_floats floats, and starts
     * at zero. */
    float *state;

    /* The forward writes these for the backward. They are NULL if none will follow. */
    float *checkpoints; /* S' before each segment */
    float *residuals;   /* R of the delta rule: [tokens][dim] */
};

/* A token of a head. */
struct place {
    const struct head *head;
    size_t token;
};

/* Takes the segment that starts at `segment`. `next` is where this thread's next segment starts, for
 * prefetching; its head is NULL if there is none. */
typedef void segment_kernel(struct place segment, struct place next, const struct workspace *work);

struct segment_kernels {
    segment_kernel *forward, *backward;
    segment_kernel *skim; /* a backward that only takes G' over the segment, and writes no gradient */
};

/* The first two exist only on x86-64. */
extern const struct segment_kernels segment_kernels_avx512, segment_kernels_avx2, segment_kernels_portable;

#endif
