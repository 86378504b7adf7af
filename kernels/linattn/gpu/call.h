/* What the host gives the linear-attention kernels, and the functions that launch them. */
#ifndef KERNLAP_LINATTN_GPU_CALL_H
#define KERNLAP_LINATTN_GPU_CALL_H

#include "device/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "linattn/variant.h"

enum {
    GPU_CHUNK = 16,  /* tokens that the chunked kernels take at once: one tile */
    GPU_SEGMENT = 8, /* chunks between the states that dg is anchored to */
    GPU_SEGMENT_TOKENS = GPU_SEGMENT * GPU_CHUNK,
    GPU_DIM_STEP = 8, /* D is a multiple of this, so that rows are whole 16-byte pieces */
    GPU_LARGEST_DIM = 256,
};

/* Where a sequence begins among all tokens, and among all chunks. */
struct sequence_start {
    int token, chunk;
};

/* The kernels' one argument. Pointers are to the device, and NULL where the problem has no such tensor. */
struct linattn_call {
    enum decay_kind decay;
    bool delta, fused;
    bool training; /* a backward will follow */
    bool tuned;    /* the chunked kernels' path; otherwise it is the plain one */
    bool scalar;   /* the tuned path, with a decay that all channels share: fold makes no copies of q and k */
    int spans;     /* that each sequence is cut into; 1 on the plain path */
    int sequences, heads, dim;
    int tokens; /* in each sequence, unless there are `lengths` */
    int chunks; /* in all sequences together */
    int multiprocessors;
    float query_scale;

    const bf16 *q, *k, *v, *g, *beta, *d_o;
    const float *a_log, *bias;
    const int32_t *lengths;
    bf16 *o, *dq, *dk, *dv, *dg, *dbeta;
    struct sequence_start *starts; /* scratch: one for each of the `lengths` */

    /* Scratch memory, of which chunk.cuh, spans.cuh and recurrent.cu give the meaning. */
    struct {
        void *folded; /* [heads][chunks], of FOLDED_BYTES or SCALAR_FOLDED_BYTES */
        bf16 *update, *d_query, *d_eraser, *d_carried_key; /* as q */
        void *checkpoints; /* [sequences][heads][segments][width][width] bf16 */
        float *anchors;    /* [sequences][heads][segments][width] */
    } chunked;
    struct {
        float *states, *d_states; /* [sequences][heads][spans - 1][width][width] */
        float *transitions;       /* the same for the delta rule, and otherwise without the last axis */
    } split;
    struct {
        float *residual, *d_update, *d_key, *d_gate; /* as q */
    } recurrent;
};

/* The kernels are compiled for three widths, and pad D to the next. */
static inline int linattn_width(int dim) {
    return dim <= 64 ? 64 : dim <= 128 ? 128 : GPU_LARGEST_DIM;
}

#define SEGMENTS_IN(tokens) (((tokens) + GPU_SEGMENT_TOKENS - 1) / GPU_SEGMENT_TOKENS)
#define FOLDED_BYTES(width)                                                                                  \
    (sizeof(float) * (width) + sizeof(bf16) * GPU_CHUNK * (GPU_CHUNK + GPU_CHUNK + 3 * (width)))
#define SCALAR_FOLDED_BYTES (sizeof(float) * 4 * GPU_CHUNK + sizeof(bf16) * 2 * GPU_CHUNK * GPU_CHUNK)

/* Each queues one kernel, but for the last, which queues several. Those for spans queue none if it is not
 * needed. */
typedef int linattn_step(const struct linattn_call *call, struct gpu_stream *stream, struct error *err);
linattn_step linattn_find_starts;
linattn_step linattn_fold, linattn_sweep_outputs;
linattn_step linattn_sweep_values, linattn_sweep_queries, linattn_sweep_keys, linattn_unfold;
linattn_step linattn_summarise_states, linattn_link_states, linattn_summarise_gradients,
    linattn_link_gradients;
linattn_step linattn_recurrent_forward, linattn_recurrent_backward;

#ifdef __cplusplus
}
#endif

#endif
