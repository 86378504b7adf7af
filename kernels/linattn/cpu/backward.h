/* The backward pass over one head. It takes the segments last to first: each is run forward again from its
 * checkpoint, keeping every chunk, and then those are undone in reverse.
 *
 * With the symbols of chunk.h, S the state before a chunk and G the gradient of the state after it:
 *
 *     dV = dU, or with the delta rule diag(beta) dU, where dU = C G + A' dO + L' dV
 *     dA = dO U'             dL = dV U'             each masked like its matrix
 *     dQ = dO S' + dA K      dE = dV S' + dL K      dC = U G'      dK = dA' Q + dL' E
 *     G  = diag(w) G + Q' dO + E' dV
 *
 * The additive variants have no terms in L or E. */
#ifndef KERNLAP_LINATTN_CPU_BACKWARD_H
#define KERNLAP_LINATTN_CPU_BACKWARD_H

#include "linattn/cpu/chunk.h"

/* The product leaves more room than the forward's, because gradients are often tiny. The step is for dg: it
 * is proportional to a token's decay, but past a chunk's first token it is a difference of terms that are
 * not. */
static const struct decay_limits backward_limits = {.least_product = 0x1p-60f, .least_step = 0x1p-6f};

/* Writes dv and dbeta. */
SIMD_FUNCTION void value_gradients(struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    COMPUTE(sweep, head->variant->delta ? &work->d_update : &work->d_value,
            .terms = {times(&chunk->carried_key, &work->d_state),
                      transposed_times(&chunk->scores, &work->output)});
    if (head->variant->delta) {
        float dbeta[CHUNK];
        substitute(chunk, work->d_update, work->d_value, true);
        matrix_row_dots(dbeta, work->d_update, chunk->residual);
        write_scalars(head, chunk, head->dbeta, dbeta);
    }
    write_rows(head, chunk, head->dv, work->d_value);
}

/* Finds dQ, dK, dC and dE, and takes G back over the chunk. */
SIMD_FUNCTION void folded_gradients(struct sweep *sweep, const struct chunk *chunk) {
    const struct workspace *work = &sweep->work;
    const struct matrix *d_output = &work->output;
    struct term key_through_eraser = {0}, state_through_eraser = {0};
    matrix_transpose(work->transposed, chunk->update);
    COMPUTE(sweep, &work->d_scores, .terms = {times(d_output, &work->transposed)});
    matrix_keep_lower(work->d_scores, true);
    COMPUTE(sweep, &work->d_query,
            .terms = {times(d_output, &chunk->state_transposed), times(&work->d_scores, &chunk->key)});
    if (sweep->head->variant->delta) {
        COMPUTE(sweep, &work->d_overlaps, .terms = {times(&work->d_value, &work->transposed)});
        matrix_keep_lower(work->d_overlaps, false);
        COMPUTE(sweep, &work->d_eraser,
                .terms = {times(&work->d_value, &chunk->state_transposed),
                          times(&work->d_overlaps, &chunk->key)});
        key_through_eraser = transposed_times(&work->d_overlaps, &chunk->eraser);
        state_through_eraser = transposed_times(&chunk->eraser, &work->d_value);
    }
    COMPUTE(sweep, &work->d_key,
            .terms = {transposed_times(&work->d_scores, &chunk->query), key_through_eraser});
    COMPUTE(sweep, &work->d_carried_key, .terms = {times(&chunk->update, &work->d_state_transposed)});
    COMPUTE(sweep, &work->d_state, .start = &work->d_state, .start_scale = chunk->whole_decay,
            .terms = {transposed_times(&chunk->query, d_output), state_through_eraser});
    matrix_transpose(work->d_state_transposed, work->d_state);
}

/* The first token's decay scales the rows of S and nothing else, so its dg is the row sums of S * G. */
SIMD_INLINE vector first_gate_gradient(const struct workspace *work, const struct chunk *chunk,
                                       size_t channel) {
    vector sums[4] = {0};
    for (size_t j = 0; j < work->width; j += COUNT_OF(sums)) {
        UNROLLED
        for (size_t n = 0; n < COUNT_OF(sums); n++)
            sums[n] = multiply_add(load(row_of(&chunk->state_transposed, j + n) + channel),
                                   load(row_of(&work->d_state_transposed, j + n) + channel), sums[n]);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Turns dQ into dq and dK into dk, and finds dg for each channel. g_t is in d_t and every later product, so
 * dg_(t+1) is dg_t less the gradient of ln d_t. */
SIMD_FUNCTION void unfold_gradients(const struct sweep *sweep, const struct chunk *chunk) {
    const struct workspace *work = &sweep->work;
    const bool delta = sweep->head->variant->delta, gated = sweep->head->dg != NULL;
    const size_t pitch = chunk->key.pitch, length = chunk->length;
    const float scale = sweep->query_scale;
    const float *query = chunk->query.at, *key = chunk->key.at, *eraser = chunk->eraser.at;
    const float *d_carried_key = work->d_carried_key.at, *d_eraser = work->d_eraser.at;
    float *d_query = work->d_query.at, *d_key = work->d_key.at, *d_gate = work->d_gate.at;
    for (size_t i = 0; i < work->width; i += LANES) {
        vector dg = gated ? first_gate_gradient(work, chunk, i) : splat(0),
               whole = load(chunk->whole_decay + i);
        for (size_t t = 0, at = i; t < length; t++, at += pitch) {
            vector decay = decay_at(chunk, t, i), folded_dq = load(d_query + at);
            vector folded_dk = multiply_add(whole, load(d_carried_key + at), load(d_key + at));
            vector folded_de = delta ? load(d_eraser + at) : splat(0);
            store(d_query + at, scale * decay * folded_dq);
            store(d_key + at, growth_at(chunk, t, i) * folded_dk - decay * folded_de);
            if (!gated)
                continue;
            store(d_gate + at, dg);
            dg += load(key + at) * folded_dk - load(query + at) * folded_dq;
            if (delta)
                dg -= load(eraser + at) * folded_de;
        }
    }
}

SIMD_FUNCTION void write_gate_gradient(const struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct matrix d_gate = sweep->work.d_gate;
    if (chunk->per_channel) {
        write_rows(head, chunk, head->dg, d_gate);
        return;
    }
    float dg[CHUNK];
    for (size_t t = 0; t < chunk->length; t++) {
        vector sum = splat(0);
        for (size_t i = 0; i < d_gate.columns; i += LANES)
            sum += load(row_of(&d_gate, t) + i);
        dg[t] = sum_of_lanes(sum);
    }
    write_scalars(head, chunk, head->dg, dg);
}

SIMD_FUNCTION void undo_chunk(struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    read_rows(head, chunk, work->output, head->d_o);
    prefetch_clear(&sweep->ahead);
    expect_rows(sweep, head->dv, chunk->first);
    expect_rows(sweep, head->dq, chunk->first);
    expect_rows(sweep, head->dk, chunk->first);
    if (chunk->per_channel)
        expect_rows(sweep, head->dg, chunk->first);
    if (chunk->first >= CHUNK)
        expect_rows(sweep, head->d_o, chunk->first - CHUNK);
    if (chunk->first >= SEGMENT && chunk->first % SEGMENT == 0)
        expect_inputs(sweep, chunk->first - SEGMENT);

    value_gradients(sweep, chunk);
    folded_gradients(sweep, chunk);
    unfold_gradients(sweep, chunk);
    write_rows(head, chunk, head->dq, work->d_query);
    write_rows(head, chunk, head->dk, work->d_key);
    if (head->dg)
        write_gate_gradient(sweep, chunk);
}

/* Returns the number of chunks. */
SIMD_FUNCTION size_t replay_segment(struct sweep *sweep, size_t segment, struct chunk chunks[SEGMENT]) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    size_t first = segment * SEGMENT, end = least_of(first + SEGMENT, head->tokens), count = 0;
    if (segment > 0)
        memcpy(work->state.at, checkpoint_of(head, segment), state_bytes(head));
    else
        memset(work->state.at, 0, state_bytes(head));
    while (first < end) {
        struct chunk *chunk = &chunks[count];
        workspace_chunk(chunk, work, count++);
        chunk_read(sweep, chunk, first, end);
        first += chunk->length;
        prefetch_clear(&sweep->ahead);
        if (first < end)
            expect_inputs(sweep, first);
        else
            expect_rows(sweep, head->d_o, chunk->first);

        chunk_solve(sweep, chunk);
        matrix_transpose(chunk->state_transposed, work->state);
        if (first < end)
            chunk_advance_state(sweep, chunk);
    }
    return count;
}

SIMD_FUNCTION void head_backward(const struct head *head, float *scratch) {
    struct sweep sweep;
    struct chunk chunks[SEGMENT];
    sweep_start(&sweep, head, scratch, backward_limits);
    memset(sweep.work.d_state.at, 0, state_bytes(head));
    memset(sweep.work.d_state_transposed.at, 0, state_bytes(head));
    for (size_t segment = checkpoint_count(head->tokens) + 1; segment-- > 0;)
        for (size_t count = replay_segment(&sweep, segment, chunks); count > 0; count--)
            undo_chunk(&sweep, &chunks[count - 1]);
}

#endif
