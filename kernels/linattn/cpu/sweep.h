/* What one thread holds while it passes over one segment, forward or backward. */
#ifndef KERNLAP_LINATTN_CPU_SWEEP_H
#define KERNLAP_LINATTN_CPU_SWEEP_H

#include <float.h>
#include <math.h>

#include "linattn/cpu/kernel.h"
#include "linattn/cpu/scan.h"
#include "linattn/cpu/substitution.h"

struct sweep {
    const struct head *head;
    size_t first, end; /* the segment's tokens */
    struct place next; /* the next segment's start */
    float least_decay; /* decay.h ends a chunk before the product of its decays falls below this */
    struct workspace work;
    struct prefetcher ahead;
    float query_scale;
    float constant_decay[CHUNK]; /* its running product, for a variant without g */
    float gate_rate;             /* exp(a_log), for a fused variant */
};

static inline size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

SIMD_FUNCTION void sweep_start(struct sweep *sweep, struct place segment, struct place next,
                               const struct workspace *work, float least_decay) {
    const struct head *head = segment.head;
    sweep->head = head;
    sweep->first = segment.token;
    sweep->end = least_of(segment.token + SEGMENT, head->tokens);
    sweep->next = next;
    sweep->least_decay = least_decay;
    sweep->work = *work;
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

#define SCAN(sweep, chunk, ...)                                                                              \
    scan_tokens((struct scan){.tokens = (chunk)->length, __VA_ARGS__}, &(sweep)->ahead)

#define SOLVE(sweep, chunk, ...)                                                                             \
    solve_triangular(                                                                                        \
        (struct triangular_system){.overlaps = &(sweep)->work.overlaps, .beta = (chunk)->beta, __VA_ARGS__}, \
        &(sweep)->ahead)

/* Calls an inline function with two more arguments, in a copy of it for each pair of their values. */
#define WITH_CONSTANTS(function, a, b, ...)                                                                  \
    ((a) ? ((b) ? function(__VA_ARGS__, true, true) : function(__VA_ARGS__, true, false))                    \
         : ((b) ? function(__VA_ARGS__, false, true) : function(__VA_ARGS__, false, false)))

/* These move a chunk's rows between a [B,T,H,D] tensor and a matrix. */
SIMD_INLINE void read_rows(const struct head *head, const struct chunk *chunk, struct matrix to,
                           const float *tensor) {
    matrix_gather(to, tensor + chunk->first * head->stride, head->stride, chunk->length);
}

SIMD_INLINE void write_rows(const struct head *head, const struct chunk *chunk, float *tensor,
                            struct matrix from) {
    matrix_stream(tensor + chunk->first * head->stride, head->stride, chunk->length, from);
}

/* Rows that are read only once are not worth copying. This gives them where they lie in the tensor, unless
 * they need the padding of `buffer`. The result must not be written to. */
SIMD_INLINE struct matrix view_rows(const struct head *head, const struct chunk *chunk, struct matrix buffer,
                                    const float *tensor) {
    if (chunk->length == CHUNK && buffer.length == buffer.columns)
        return (struct matrix){(float *)tensor + chunk->first * head->stride, CHUNK, buffer.columns,
                               buffer.length, .pitch = head->stride};
    read_rows(head, chunk, buffer, tensor);
    return buffer;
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

/* Where the chunk after this one starts. */
static inline struct place place_after(const struct sweep *sweep, const struct chunk *chunk) {
    size_t token = chunk->first + chunk->length;
    return token < sweep->end ? (struct place){sweep->head, token} : sweep->next;
}

/* Queues a chunk's worth of rows of one of the tensors of `place`. */
static inline void expect_block(struct sweep *sweep, struct place place, const float *tensor, size_t length,
                                size_t stride) {
    size_t rows = least_of(CHUNK, place.head->tokens - place.token);
    prefetch_add(&sweep->ahead, (struct row_block){tensor + place.token * stride, rows, length, stride});
}

/* These take a [B,T,H,D] tensor: all of each row, or this task's columns of it. */
static inline void expect_rows(struct sweep *sweep, struct place place, const float *tensor) {
    expect_block(sweep, place, tensor, place.head->dim, place.head->stride);
}

static inline void expect_values(struct sweep *sweep, struct place place, const float *tensor) {
    expect_block(sweep, place, tensor + place.head->first_value, place.head->values, place.head->stride);
}

/* What chunk_read reads. */
static inline void expect_inputs(struct sweep *sweep, struct place place) {
    if (place.head->variant->decay == DECAY_PER_CHANNEL)
        expect_rows(sweep, place, place.head->g);
    expect_rows(sweep, place, place.head->q);
    expect_rows(sweep, place, place.head->k);
}

/* Where this task's columns of R are kept, from a token on. */
static inline float *kept_residuals(const struct head *head, size_t token) {
    return head->residuals + token * head->dim + head->first_value;
}

static inline void expect_residuals(struct sweep *sweep, struct place place) {
    expect_block(sweep, place, kept_residuals(place.head, 0), place.head->values, place.head->dim);
}

/* S' before the segment of `place`. */
static inline struct matrix checkpoint_of(const struct sweep *sweep, struct place place) {
    struct matrix checkpoint = sweep->work.d_state;
    checkpoint.at = place.head->checkpoints + place.token / SEGMENT * state_floats(place.head->dim);
    return checkpoint;
}

/* Queues the share of a checkpoint that goes with this chunk, so that a segment's chunks fetch all of it. */
static inline void expect_checkpoint(struct sweep *sweep, struct place segment, const struct chunk *chunk) {
    const struct matrix state = checkpoint_of(sweep, segment);
    const size_t rows = sweep->work.state.columns / (SEGMENT / CHUNK);
    const size_t first_row = segment.head->first_value + (chunk->first - sweep->first) / CHUNK * rows;
    prefetch_add(&sweep->ahead,
                 (struct row_block){row_of(&state, first_row), rows, state.columns, state.pitch});
}

#endif
