/* The backward pass over one head. It takes the segments last to first: each is run forward again from its
 * checkpoint and the forward's R, keeping every chunk, and then those are undone in reverse.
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

SIMD_FUNCTION void carry_keys(struct matrix carried, struct matrix key, const float *whole_decay) {
    for (size_t i = 0; i < key.columns; i += LANES) {
        vector whole = load(whole_decay + i);
        UNROLLED
        for (size_t t = 0; t < CHUNK; t++)
            store(row_of(&carried, t) + i, whole * load(row_of(&key, t) + i));
    }
}

/* Writes dv and dbeta. */
SIMD_FUNCTION void value_gradients(struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    carry_keys(work->carried_key, chunk->key, chunk->whole_decay);
    COMPUTE(sweep, head->variant->delta ? &work->d_update : &work->d_value,
            .terms = {times(&work->carried_key, &work->d_state),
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
    matrix_lower_product(work->d_scores, d_output, &work->transposed, true, &sweep->ahead);
    COMPUTE(sweep, &work->d_query,
            .terms = {times(d_output, &chunk->state_transposed), times(&work->d_scores, &chunk->key)});
    if (sweep->head->variant->delta) {
        matrix_lower_product(work->d_overlaps, &work->d_value, &work->transposed, false, &sweep->ahead);
        COMPUTE(sweep, &work->d_eraser,
                .terms = {times(&work->d_value, &chunk->state_transposed),
                          times(&work->d_overlaps, &chunk->key)});
        key_through_eraser = transposed_times(&work->d_overlaps, &chunk->eraser);
        state_through_eraser = transposed_times(&chunk->eraser, &work->d_value);
    }
    COMPUTE(sweep, &work->d_key,
            .terms = {transposed_times(&work->d_scores, &chunk->query), key_through_eraser});
    COMPUTE(sweep, &work->d_carried_key, .terms = {times(&chunk->update, &work->d_state_transposed)});
    COMPUTE(sweep, &work->d_state, .start = &work->d_state, .start_scale = state_decay(sweep, chunk),
            .terms = {transposed_times(&chunk->query, d_output), state_through_eraser});
    matrix_transpose(work->d_state_transposed, work->d_state);
}

/* The first token's decay scales the rows of S and nothing else, so its dg is the row sums of S * G. */
SIMD_FUNCTION void first_gate_gradient(float *dg, struct matrix state_transposed,
                                       struct matrix d_state_transposed) {
    for (size_t i = 0; i < state_transposed.columns; i += LANES) {
        vector sums[4] = {0};
        for (size_t j = 0; j < state_transposed.rows; j += COUNT_OF(sums)) {
            UNROLLED
            for (size_t n = 0; n < COUNT_OF(sums); n++)
                sums[n] = multiply_add(load(row_of(&state_transposed, j + n) + i),
                                       load(row_of(&d_state_transposed, j + n) + i), sums[n]);
        }
        store(dg + i, sums[0] + sums[1] + sums[2] + sums[3]);
    }
}

/* Where a chunk's gradients go. */
struct gradients {
    struct matrix dq, dk, dg;
    float summed_dg[CHUNK]; /* over the channels */
};

/* Turns dQ into dq, and dK, dC and dE into dk. g_t is in d_t and every later product, so dg_(t+1) is dg_t
 * less the gradient of ln d_t. The last two arguments are constants, so that the loop has few branches. */
SIMD_INLINE void unfold_rows(const struct sweep *sweep, const struct chunk *chunk, struct gradients *out,
                             bool per_channel, bool delta) {
    const struct workspace *work = &sweep->work;
    const bool gated = per_channel || sweep->head->dg;
    const size_t width = work->width, pitch = chunk->key.pitch;
    const float scale = sweep->query_scale, *whole_decay = chunk->whole_decay;
    const float *query = chunk->query.at, *key = chunk->key.at, *eraser = chunk->eraser.at;
    const float *d_query = work->d_query.at, *d_key = work->d_key.at, *d_eraser = work->d_eraser.at;
    const float *d_carried_key = work->d_carried_key.at;
    float *running_dg = work->running_dg;
    for (size_t t = 0; t < chunk->length; t++) {
        const struct token_decay token = decay_of_token(chunk, t, per_channel);
        float *dq = row_of(&out->dq, t), *dk = row_of(&out->dk, t), *dg = row_of(&out->dg, t);
        vector summed_dg = splat(0);
        for (size_t i = 0, at = t * pitch; i < width; i += LANES, at += LANES) {
            vector decay = decay_at(token, i), folded_dq = load(d_query + at);
            vector folded_dk =
                multiply_add(load(whole_decay + i), load(d_carried_key + at), load(d_key + at));
            vector folded_de = delta ? load(d_eraser + at) : splat(0),
                   grown_dk = growth_at(token, i) * folded_dk;
            store(dq + i, scale * decay * folded_dq);
            store(dk + i, delta ? grown_dk - decay * folded_de : grown_dk);
            if (!gated)
                continue;
            vector running = load(running_dg + i),
                   change = load(key + at) * folded_dk - load(query + at) * folded_dq;
            store(running_dg + i, running + (delta ? change - load(eraser + at) * folded_de : change));
            if (per_channel)
                store(dg + i, running);
            else
                summed_dg += running;
        }
        if (gated && !per_channel)
            out->summed_dg[t] = sum_of_lanes(summed_dg);
    }
}

/* Writes dq, dk and dg. */
SIMD_FUNCTION void unfold_gradients(const struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    struct gradients out = {
        .dq = rows_in_place(head, chunk, work->d_query, head->dq),
        .dk = rows_in_place(head, chunk, work->d_key, head->dk),
        .dg = chunk->per_channel ? rows_in_place(head, chunk, work->d_gate, head->dg) : work->d_gate,
    };
    if (head->dg)
        first_gate_gradient(work->running_dg, chunk->state_transposed, work->d_state_transposed);
    WITH_CONSTANTS(unfold_rows, chunk->per_channel, head->variant->delta, sweep, chunk, &out);
    write_rows(head, chunk, head->dq, out.dq);
    write_rows(head, chunk, head->dk, out.dk);
    if (chunk->per_channel)
        write_rows(head, chunk, head->dg, out.dg);
    else if (head->dg)
        write_scalars(head, chunk, head->dg, out.summed_dg);
}

/* What replay_segment reads for a chunk. */
static inline void expect_replay(struct sweep *sweep, size_t first) {
    expect_inputs(sweep, first);
    if (sweep->head->variant->delta)
        expect_residuals(sweep, first);
    else
        expect_rows(sweep, sweep->head->v, first);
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
        expect_replay(sweep, chunk->first - SEGMENT);
    if (chunk->first >= SEGMENT && chunk->first % SEGMENT == CHUNK)
        expect_checkpoint(sweep, chunk->first / SEGMENT - 1);

    value_gradients(sweep, chunk);
    folded_gradients(sweep, chunk);
    unfold_gradients(sweep, chunk);
}

/* Finds R and U. */
SIMD_FUNCTION void recall_update(const struct head *head, const struct chunk *chunk) {
    if (!head->variant->delta) {
        read_rows(head, chunk, chunk->update, head->v);
        return;
    }
    const struct matrix residual = chunk->residual, update = chunk->update;
    matrix_gather(residual, kept_residuals(head, chunk->first), head->dim, chunk->length, head->dim);
    for (size_t t = 0; t < CHUNK; t++) {
        vector beta = splat(chunk->beta[t]);
        for (size_t i = 0; i < update.columns; i += LANES)
            store(row_of(&update, t) + i, beta * load(row_of(&residual, t) + i));
    }
}

SIMD_FUNCTION void recall_state(const struct sweep *sweep, struct matrix transposed, size_t segment) {
    struct matrix checkpoint = sweep->work.state;
    if (segment == 0) {
        memset(transposed.at, 0, state_bytes(sweep->head));
        return;
    }
    checkpoint.at = checkpoint_of(sweep->head, segment);
    matrix_transpose(transposed, checkpoint);
}

/* Only S' is needed, so the state after a chunk is found that way round. */
SIMD_FUNCTION void replay_state(struct sweep *sweep, struct matrix transposed, const struct chunk *chunk) {
    COMPUTE(sweep, &transposed, .start = &chunk->state_transposed, .column_scale = state_decay(sweep, chunk),
            .terms = {transposed_times(&chunk->update, &chunk->key)});
}

/* Returns the number of chunks. */
SIMD_FUNCTION size_t replay_segment(struct sweep *sweep, size_t segment, struct chunk chunks[SEGMENT]) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    size_t first = segment * SEGMENT, end = least_of(first + SEGMENT, head->tokens), count = 0;
    while (first < end) {
        struct chunk *chunk = &chunks[count];
        workspace_chunk(chunk, work, count++);
        chunk_read(sweep, chunk, first, end);
        recall_update(head, chunk);
        first += chunk->length;
        prefetch_clear(&sweep->ahead);
        if (first < end)
            expect_replay(sweep, first);
        else
            expect_rows(sweep, head->d_o, chunk->first);

        chunk_compare_tokens(sweep, chunk);
        if (chunk == chunks)
            recall_state(sweep, chunk->state_transposed, segment);
        else
            replay_state(sweep, chunk->state_transposed, chunk - 1);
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
