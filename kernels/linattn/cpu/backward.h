/* The backward pass over one segment; a head's are taken last to first. The symbols are those of chunk.h.
 *
 * First the chunks are rewound, last to first. With G the gradient of the state after a chunk, and A = Q K'
 * on and below the diagonal:
 *
 *     G  = diag(w) G
 *     dV = dU, or with the delta rule diag(beta) dU, where dU = K G + A' dO + L' dV
 *     for each token, last to first:  dK_t = U_t G',  G' += dO_t' Q_t + dV_t' E_t
 *
 * Then they are replayed, first to last, from the segment's checkpoint:
 *
 *     for each token:  dE_t = dV_t S',  dQ_t = dO_t S',  S' += U_t' K_t
 *
 * Last, dQ_t gains (dO_t . U_t) K_t and dK_t gains (dO_t . U_t) Q_t, in unfold.h.
 * The additive variants have no terms in L or E. Only S' and G' are kept, so no D x D matrix is transposed.
 */
#ifndef KERNLAP_LINATTN_CPU_BACKWARD_H
#define KERNLAP_LINATTN_CPU_BACKWARD_H

#include "linattn/cpu/chunk.h"
#include "linattn/cpu/unfold.h"

/* This leaves more room than the forward's, because gradients are often tiny. */
#define LEAST_BACKWARD_DECAY 0x1p-60f

SIMD_FUNCTION void carry_keys(struct matrix keys_transposed, const float *whole_decay) {
    for (size_t i = 0; i < keys_transposed.rows; i++) {
        vector whole = splat(whole_decay[i]);
        UNROLLED
        for (size_t t = 0; t < CHUNK; t += LANES)
            store(row_of(&keys_transposed, i) + t, whole * load(row_of(&keys_transposed, i) + t));
    }
}

/* Finds R and U. */
SIMD_FUNCTION void recall_update(const struct head *head, const struct chunk *chunk) {
    if (!head->variant->delta) {
        read_rows(head, chunk, chunk->update, head->v);
        return;
    }
    const struct matrix residual = chunk->residual, update = chunk->update;
    matrix_gather(residual, kept_residuals(head, chunk->first), head->dim, chunk->length);
    for (size_t t = 0; t < CHUNK; t++) {
        vector beta = splat(chunk->beta[t]);
        for (size_t i = 0; i < update.columns; i += LANES)
            store(row_of(&update, t) + i, beta * load(row_of(&residual, t) + i));
    }
}

/* Finds dU and dV, from G' after the chunk. */
SIMD_FUNCTION void value_gradients(struct sweep *sweep, const struct chunk *chunk,
                                   const struct matrix *d_state) {
    const struct workspace *work = &sweep->work;
    const bool delta = sweep->head->variant->delta;
    matrix_transpose(work->transposed, chunk->key);
    matrix_lower_product(work->scores, &chunk->query, &work->transposed, true, &sweep->ahead);
    if (delta)
        find_overlaps(sweep, chunk);
    if (state_decay(sweep, chunk))
        carry_keys(work->transposed, chunk->whole_decay);
    COMPUTE(sweep, &work->d_update_transposed, .term = times(d_state, &work->transposed));
    matrix_transpose(work->d_update, work->d_update_transposed);
    const struct term through_output = transposed_times(&work->scores, &chunk->d_output);
    if (delta)
        SOLVE(sweep, chunk, .transposed = true, .start = &work->d_update, .term = through_output,
              .x = &work->d_update, .y = &chunk->d_value);
    else
        COMPUTE(sweep, &chunk->d_value, .start = &work->d_update, .term = through_output);
}

/* Takes G' back over the chunk, from `after` to `before`. The last two arguments are constants. */
SIMD_INLINE void scan_backwards(struct sweep *sweep, const struct chunk *chunk, const struct matrix *after,
                                const struct matrix *before, bool find_d_key, bool delta) {
    SCAN(sweep, chunk, .reversed = true, .start = after, .start_column_scale = state_decay(sweep, chunk),
         .steps = {step_if(find_d_key, reading(&chunk->update, &chunk->d_key)),
                   adding(&chunk->d_output, &chunk->query),
                   step_if(delta, adding(&chunk->d_value, &chunk->eraser))},
         .end = before);
}

/* The next segment's chunk that is in the same place as this one. Its head is NULL if there is none. */
static inline struct place in_next_segment(const struct sweep *sweep, const struct chunk *chunk) {
    const struct place next = {sweep->next.head, sweep->next.token + chunk->first - sweep->first};
    return next.head && next.token < next.head->tokens ? next : (struct place){0};
}

/* A segment is read all at once, so the one before it fetches it: half while rewinding, and half while
 * replaying. */
static inline void expect_while_rewinding(struct sweep *sweep, const struct chunk *chunk) {
    const struct place next = in_next_segment(sweep, chunk);
    prefetch_clear(&sweep->ahead);
    expect_checkpoint(sweep, (struct place){sweep->head, sweep->first}, chunk);
    if (next.head)
        expect_inputs(sweep, next);
}

static inline void expect_while_replaying(struct sweep *sweep, const struct chunk *chunk) {
    const struct place next = in_next_segment(sweep, chunk);
    prefetch_clear(&sweep->ahead);
    if (!next.head)
        return;
    expect_rows(sweep, next, next.head->d_o);
    if (next.head->variant->delta)
        expect_residuals(sweep, next);
    else
        expect_rows(sweep, next, next.head->v);
}

static inline void expect_while_skimming(struct sweep *sweep, const struct chunk *chunk) {
    const struct place next = in_next_segment(sweep, chunk);
    prefetch_clear(&sweep->ahead);
    if (!next.head)
        return;
    expect_inputs(sweep, next);
    expect_rows(sweep, next, next.head->d_o);
}

/* Where G' before a chunk goes. It takes the place of G' after the chunk, unless dg will need that. The first
 * chunk's is the head's own state, for the next segment. */
static inline const struct matrix *d_state_before(const struct sweep *sweep, const struct chunk *chunk) {
    return sweep->head->dg && chunk->first > sweep->first ? &chunk->d_state : &sweep->work.d_state;
}

/* Writes dv and dbeta, and finds dK. Returns G' before the chunk. */
SIMD_FUNCTION const struct matrix *rewind_chunk(struct sweep *sweep, const struct chunk *chunk,
                                                const struct matrix *after) {
    const struct head *head = sweep->head;
    const bool delta = head->variant->delta;
    const struct matrix *before = d_state_before(sweep, chunk);
    recall_update(head, chunk);
    expect_while_rewinding(sweep, chunk);
    value_gradients(sweep, chunk, after);
    if (delta) {
        float dbeta[CHUNK];
        matrix_row_dots(dbeta, sweep->work.d_update, chunk->residual);
        write_scalars(head, chunk, head->dbeta, dbeta);
        scan_backwards(sweep, chunk, after, before, true, true);
    } else {
        scan_backwards(sweep, chunk, after, before, true, false);
    }
    write_rows(head, chunk, head->dv, chunk->d_value);
    return before;
}

/* Writes dq, dk and dg. It takes S' before the chunk, and leaves S' after it in the workspace. */
SIMD_FUNCTION void replay_chunk(struct sweep *sweep, const struct chunk *chunk, struct matrix state) {
    const struct workspace *work = &sweep->work;
    const struct step update = adding(&chunk->update, &chunk->key),
                      d_query = reading(&chunk->d_output, &work->d_query),
                      d_eraser = reading(&chunk->d_value, &work->d_eraser);
    expect_while_replaying(sweep, chunk);
    if (sweep->head->dg)
        first_gate_gradient(work->running_dg, state, *d_state_before(sweep, chunk));
    if (sweep->head->variant->delta)
        SCAN(sweep, chunk, .start = &state, .steps = {d_eraser, d_query, update},
             .end_column_scale = state_decay(sweep, chunk), .end = &work->state);
    else
        SCAN(sweep, chunk, .start = &state, .steps = {d_query, update},
             .end_column_scale = state_decay(sweep, chunk), .end = &work->state);
    unfold_gradients(sweep, chunk);
}

/* Reads every chunk of the segment. Returns their number. */
SIMD_FUNCTION size_t read_segment(struct sweep *sweep, struct chunk chunks[SEGMENT]) {
    size_t count = 0;
    sweep->work.d_state.at = sweep->head->state;
    for (size_t first = sweep->first; first < sweep->end; first += chunks[count++].length) {
        workspace_chunk(&chunks[count], &sweep->work, count);
        chunk_read(sweep, &chunks[count], first);
        read_rows(sweep->head, &chunks[count], chunks[count].d_output, sweep->head->d_o);
    }
    return count;
}

SIMD_FUNCTION void segment_backward(struct place segment, struct place next, const struct workspace *work) {
    struct sweep sweep;
    struct chunk chunks[SEGMENT];
    sweep_start(&sweep, segment, next, work, LEAST_BACKWARD_DECAY);
    const size_t count = read_segment(&sweep, chunks);
    const struct matrix *d_state = &sweep.work.d_state;
    for (size_t i = count; i-- > 0;)
        d_state = rewind_chunk(&sweep, &chunks[i], d_state);
    for (size_t i = 0; i < count; i++)
        replay_chunk(&sweep, &chunks[i], i == 0 ? checkpoint_of(&sweep, segment) : sweep.work.state);
    finish_streaming();
}

/* Does only what G' needs of rewind_chunk, with the same arithmetic. */
SIMD_FUNCTION void segment_skim(struct place segment, struct place next, const struct workspace *work) {
    struct sweep sweep;
    struct chunk chunks[SEGMENT];
    sweep_start(&sweep, segment, next, work, LEAST_BACKWARD_DECAY);
    const struct matrix *d_state = &sweep.work.d_state;
    for (size_t i = read_segment(&sweep, chunks); i-- > 0;) {
        expect_while_skimming(&sweep, &chunks[i]);
        if (segment.head->variant->delta) {
            value_gradients(&sweep, &chunks[i], d_state);
            scan_backwards(&sweep, &chunks[i], d_state, d_state, false, true);
        } else {
            scan_backwards(&sweep, &chunks[i], d_state, d_state, false, false);
        }
    }
}

#endif
