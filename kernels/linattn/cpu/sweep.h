/* What one thread holds while it passes over one head, forward or backward. */
#ifndef KERNLAP_LINATTN_CPU_SWEEP_H
#define KERNLAP_LINATTN_CPU_SWEEP_H

#include <float.h>
#include <math.h>

#include "device/simd_matrix.h"
#include "linattn/cpu/kernel.h"

/* Where decay.h ends a chunk early. */
struct decay_limits {
    float least_product; /* of the decays within a chunk */
    float least_step;    /* for one token, other than a chunk's first */
};

struct sweep {
    const struct head *head;
    struct decay_limits limits;
    struct workspace work;
    struct prefetcher ahead;
    float query_scale;
    float constant_decay[CHUNK]; /* its running product, for a variant without g */
    float gate_rate;             /* exp(a_log), for a fused variant */
};

static inline size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

SIMD_FUNCTION void sweep_start(struct sweep *sweep, const struct head *head, float *scratch,
                               struct decay_limits limits) {
    sweep->head = head;
    sweep->limits = limits;
    sweep->work = workspace_in(scratch, head->dim);
    sweep->ahead.row_length = head->dim;
    prefetch_clear(&sweep->ahead);
    sweep->query_scale = 1 / sqrtf((float)head->dim);
    /* In fp64, because the same rounding error would come back in every chunk and add up. */
    double step = head->variant->decay == DECAY_PER_HEAD ? exp(retention_log_decay(head->index)) : 1;
    double product = 1;
    for (size_t t = 0; t < CHUNK; t++) {
        product *= step;
        sweep->constant_decay[t] = (float)product;
    }
    if (head->variant->fused) {
        sweep->gate_rate = fminf(expf(*head->a_log), FLT_MAX);
        memset(sweep->work.bias, 0, sweep->work.width * sizeof(float));
        memcpy(sweep->work.bias, head->bias, head->dim * sizeof(float));
    }
}

/* out = the sum that the remaining arguments initialise. */
#define COMPUTE(sweep, out, ...) matrix_compute(out, (struct sum){__VA_ARGS__}, &(sweep)->ahead)

/* Calls an inline function with two more arguments, in a copy of it for each pair of their values. */
#define WITH_CONSTANTS(function, a, b, ...)                                                                  \
    ((a) ? ((b) ? function(__VA_ARGS__, true, true) : function(__VA_ARGS__, true, false))                    \
         : ((b) ? function(__VA_ARGS__, false, true) : function(__VA_ARGS__, false, false)))

/* These move a chunk's rows between a [B,T,H,D] tensor and a matrix. */
SIMD_INLINE void read_rows(const struct head *head, const struct chunk *chunk, struct matrix to,
                           const float *tensor) {
    matrix_gather(to, tensor + chunk->first * head->stride, head->stride, chunk->length, head->dim);
}

SIMD_INLINE void write_rows(const struct head *head, const struct chunk *chunk, float *tensor,
                            struct matrix from) {
    if (from.at != tensor + chunk->first * head->stride)
        matrix_scatter(tensor + chunk->first * head->stride, head->stride, chunk->length, head->dim, from);
}

/* Rows that are touched only once are not worth copying. This gives them where they lie in the tensor, unless
 * they need the padding of `buffer`. write_rows takes either. */
static inline struct matrix rows_in_place(const struct head *head, const struct chunk *chunk,
                                          struct matrix buffer, const float *tensor) {
    if (chunk->length < CHUNK || head->dim < buffer.columns)
        return buffer;
    return (struct matrix){(float *)tensor + chunk->first * head->stride, CHUNK, head->dim,
                           .pitch = head->stride};
}

/* The same for an input, which is read into `buffer` if need be. The result must not be written to. */
SIMD_INLINE struct matrix view_rows(const struct head *head, const struct chunk *chunk, struct matrix buffer,
                                    const float *tensor) {
    struct matrix rows = rows_in_place(head, chunk, buffer, tensor);
    if (rows.at == buffer.at)
        read_rows(head, chunk, buffer, tensor);
    return rows;
}

/* These move a chunk's values between a [B,T,H] tensor and an array. */
static inline void read_scalars(const struct head *head, const struct chunk *chunk, float to[CHUNK],
                                const float *tensor) {
    for (size_t t = 0; t < CHUNK; t++)
        to[t] = t < chunk->length ? tensor[(chunk->first + t) * head->scalar_stride] : 0;
}

static inline void write_scalars(const struct head *head, const struct chunk *chunk, float *tensor,
                                 const float from[CHUNK]) {
    for (size_t t = 0; t < chunk->length; t++)
        tensor[(chunk->first + t) * head->scalar_stride] = from[t];
}

/* Queues a chunk's worth of rows of a [B,T,H,D] tensor. A `first` beyond the sequence queues nothing. */
static inline void expect_rows(struct sweep *sweep, const float *tensor, size_t first) {
    const struct head *head = sweep->head;
    if (first < head->tokens)
        prefetch_add(&sweep->ahead, tensor + first * head->stride, head->stride,
                     least_of(CHUNK, head->tokens - first));
}

/* What chunk_read reads. */
static inline void expect_inputs(struct sweep *sweep, size_t first) {
    if (sweep->head->variant->decay == DECAY_PER_CHANNEL)
        expect_rows(sweep, sweep->head->g, first);
    expect_rows(sweep, sweep->head->q, first);
    expect_rows(sweep, sweep->head->k, first);
}

/* Where the chunk's rows of R are kept. */
static inline float *kept_residuals(const struct head *head, size_t first) {
    return head->residuals + first * head->dim;
}

static inline void expect_residuals(struct sweep *sweep, size_t first) {
    const struct head *head = sweep->head;
    if (first < head->tokens)
        prefetch_add(&sweep->ahead, kept_residuals(head, first), head->dim,
                     least_of(CHUNK, head->tokens - first));
}

/* The state before `segment`, which is 1 or more. */
static inline float *checkpoint_of(const struct head *head, size_t segment) {
    return head->checkpoints + (segment - 1) * state_floats(head->dim);
}

static inline void expect_checkpoint(struct sweep *sweep, size_t segment) {
    const struct matrix *state = &sweep->work.state;
    if (segment > 0)
        prefetch_add(&sweep->ahead, checkpoint_of(sweep->head, segment), state->pitch, state->rows);
}

static inline size_t state_bytes(const struct head *head) {
    return state_floats(head->dim) * sizeof(float);
}

#endif
