/* The forward pass over one segment. */
#ifndef KERNLAP_LINATTN_CPU_FORWARD_H
#define KERNLAP_LINATTN_CPU_FORWARD_H

#include "linattn/cpu/chunk.h"

/* Leaves 2^26 of fp32's range, at each end, for the sizes of q, k and v themselves. */
#define LEAST_FORWARD_DECAY 0x1p-100f

/* Finds R and U, from the state before the chunk. */
SIMD_FUNCTION void apply_delta_rule(struct sweep *sweep, const struct chunk *chunk, const float *values) {
    const struct head *head = sweep->head;
    matrix_transpose(sweep->work.transposed, chunk->key);
    find_overlaps(sweep, chunk);
    const struct matrix v = view_rows(head, chunk, chunk->residual, values);
    SOLVE(sweep, chunk, .start = &v, .term = times(&chunk->eraser, &sweep->work.state), .x = &chunk->residual,
          .y = &chunk->update);
    if (head->residuals)
        matrix_scatter(kept_residuals(head, chunk->first), head->dim, chunk->length, chunk->residual);
}

/* This task's columns of S are rows of S'. */
SIMD_FUNCTION void keep_checkpoint(const struct sweep *sweep, struct place segment) {
    struct matrix checkpoint = checkpoint_of(sweep, segment);
    checkpoint.at = row_of(&checkpoint, sweep->head->first_value);
    matrix_transpose(checkpoint, sweep->work.state);
}

static inline void expect_forward(struct sweep *sweep, const struct chunk *chunk) {
    const struct place next = place_after(sweep, chunk);
    prefetch_clear(&sweep->ahead);
    if (sweep->head->residuals)
        expect_residuals(sweep, (struct place){sweep->head, chunk->first});
    if (!next.head)
        return;
    expect_inputs(sweep, next);
    expect_values(sweep, next, next.head->v);
    if (sweep->next.head && sweep->head->checkpoints)
        expect_checkpoint(sweep, sweep->next, chunk);
}

SIMD_FUNCTION void forward_chunk(struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    const float *v = head->v + head->first_value;
    float *o = head->o + head->first_value;
    expect_forward(sweep, chunk);
    if (head->variant->delta)
        apply_delta_rule(sweep, chunk, v);
    else
        read_rows(head, chunk, chunk->update, v);
    SCAN(sweep, chunk, .start = &work->state,
         .steps = {adding(&chunk->key, &chunk->update), reading(&chunk->query, &work->output)},
         .end_row_scale = state_decay(sweep, chunk), .end = &work->state);
    write_rows(head, chunk, o, work->output);
}

SIMD_FUNCTION void segment_forward(struct place segment, struct place next, const struct workspace *work) {
    struct sweep sweep;
    struct chunk chunk;
    sweep_start(&sweep, segment, next, work, LEAST_FORWARD_DECAY);
    sweep.work.state.at = segment.head->state;
    if (segment.head->checkpoints)
        keep_checkpoint(&sweep, segment);
    workspace_chunk(&chunk, &sweep.work, 0);
    for (size_t first = sweep.first; first < sweep.end; first += chunk.length) {
        chunk_read(&sweep, &chunk, first);
        forward_chunk(&sweep, &chunk);
    }
    finish_streaming();
}

#endif
