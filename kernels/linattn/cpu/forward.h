/* The forward pass over one head. */
#ifndef KERNLAP_LINATTN_CPU_FORWARD_H
#define KERNLAP_LINATTN_CPU_FORWARD_H

#include "linattn/cpu/chunk.h"

/* Leaves 2^26 of fp32's range, at each end, for the sizes of q and k themselves. */
static const struct decay_limits forward_limits = {.least_product = 0x1p-100f};

SIMD_FUNCTION void forward_span(struct sweep *sweep, size_t first, size_t end) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    struct chunk chunk;
    workspace_chunk(&chunk, work, 0);
    for (; first < end; first += chunk.length) {
        chunk_read(sweep, &chunk, first, end);
        prefetch_clear(&sweep->ahead);
        expect_rows(sweep, head->o, first);
        expect_inputs(sweep, first + chunk.length);

        chunk_solve(sweep, &chunk);
        const struct matrix output = rows_in_place(head, &chunk, work->output, head->o);
        COMPUTE(sweep, &output,
                .terms = {times(&chunk.query, &work->state), times(&chunk.scores, &chunk.update)});
        write_rows(head, &chunk, head->o, output);
        chunk_advance_state(sweep, &chunk);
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
