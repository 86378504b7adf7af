/* The forward pass over one head. */
#ifndef KERNLAP_LINATTN_CPU_FORWARD_H
#define KERNLAP_LINATTN_CPU_FORWARD_H

#include "linattn/cpu/chunk.h"

/* Leaves 2^26 of fp32's range, at each end, for the sizes of q, k and v themselves. */
static const struct decay_limits forward_limits = {.least_product = 0x1p-100f};

/* Finds R and U, from the state before the chunk. */
SIMD_FUNCTION void apply_delta_rule(struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct matrix v = view_rows(head, chunk, chunk->residual, head->v);
    COMPUTE(sweep, &chunk->residual, .start = &v, .terms = {times(&chunk->eraser, &sweep->work.state)});
    substitute(chunk, chunk->residual, chunk->update, false);
    if (head->residuals)
        matrix_scatter(kept_residuals(head, chunk->first), head->dim, chunk->length, head->dim,
                       chunk->residual);
}

/* K' is still in the workspace. */
SIMD_FUNCTION void advance_state(struct sweep *sweep, const struct chunk *chunk) {
    COMPUTE(sweep, &sweep->work.state, .start = &sweep->work.state, .scale = state_decay(sweep, chunk),
            .terms = {times(&sweep->work.transposed, &chunk->update)});
}

SIMD_FUNCTION void forward_span(struct sweep *sweep, size_t first, size_t end) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    struct chunk chunk;
    workspace_chunk(&chunk, work, 0);
    for (; first < end; first += chunk.length) {
        chunk_read(sweep, &chunk, first, end);
        prefetch_clear(&sweep->ahead);
        if (head->residuals)
            expect_residuals(sweep, first);
        expect_inputs(sweep, first + chunk.length);
        expect_rows(sweep, head->v, first + chunk.length);
        expect_rows(sweep, head->o, first + chunk.length);

        chunk_compare_tokens(sweep, &chunk);
        if (head->variant->delta)
            apply_delta_rule(sweep, &chunk);
        else
            read_rows(head, &chunk, chunk.update, head->v);
        const struct matrix output = rows_in_place(head, &chunk, work->output, head->o);
        COMPUTE(sweep, &output,
                .terms = {times(&chunk.query, &work->state), times(&chunk.scores, &chunk.update)});
        write_rows(head, &chunk, head->o, output);
        advance_state(sweep, &chunk);
    }
}

SIMD_FUNCTION void head_forward(const struct head *head, float *scratch) {
    struct sweep sweep;
    sweep_start(&sweep, head, scratch, forward_limits);
    memset(sweep.work.state.at, 0, state_bytes(head));
    size_t span = head->checkpoints ? SEGMENT : head->tokens;
    for (size_t first = 0; first < head->tokens; first += span) {
        if (head->checkpoints && first > 0)
            memcpy(checkpoint_of(head, first / SEGMENT), sweep.work.state.at, state_bytes(head));
        forward_span(&sweep, first, least_of(first + span, head->tokens));
    }
}

#endif
