/* From the gradients of a chunk's Q, K and E to those of q, k and g. */
#ifndef KERNLAP_LINATTN_CPU_UNFOLD_H
#define KERNLAP_LINATTN_CPU_UNFOLD_H

#include "linattn/cpu/decay.h"

/* The first token's decay scales the rows of S and nothing else, so its dg is the row sums of S * G. */
SIMD_FUNCTION void first_gate_gradient(float *dg, struct matrix state_transposed,
                                       struct matrix d_state_transposed) {
    enum { VECTORS = MATRIX_STEP / LANES, ROWS = 4 };
    for (size_t i = 0; i < state_transposed.columns; i += MATRIX_STEP) {
        vector sums[ROWS * VECTORS] = {0};
        for (struct tile tile = {0, i, ROWS, VECTORS}; tile.row < state_transposed.rows; tile.row += ROWS) {
            UNROLLED
            for (size_t n = 0; n < COUNT_OF(sums); n++)
                sums[n] = multiply_add(load(place_in(state_transposed, tile, n)),
                                       load(place_in(d_state_transposed, tile, n)), sums[n]);
        }
        UNROLLED
        for (size_t n = VECTORS; n < COUNT_OF(sums); n++)
            sums[n % VECTORS] += sums[n];
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            store(dg + i + v * LANES, sums[v]);
    }
}

/* Turns dQ into dq, and dK and dE into dk, in place. g_t is in d_t and every later product, so dg_(t+1) is
 * dg_t less the gradient of ln d_t.
 *
 * The scans leave out what a token's output owes to the token's own update, which is added here. No decay
 * lies between the two, so its share of dg is zero; as a difference of large terms it would be most of dg's
 * error. The last two arguments are constants, so that the loop has few branches. */
SIMD_INLINE void unfold_rows(const struct sweep *sweep, const struct chunk *chunk, float token_dg[CHUNK],
                             bool per_channel, bool delta) {
    const struct workspace *work = &sweep->work;
    const bool gated = per_channel || sweep->head->dg;
    const size_t width = work->width, pitch = chunk->key.pitch;
    const float scale = sweep->query_scale;
    const float *query = chunk->query.at, *key = chunk->key.at, *eraser = chunk->eraser.at;
    const float *d_eraser = work->d_eraser.at;
    float *d_query = work->d_query.at, *d_key = chunk->d_key.at, *d_gate = work->d_gate.at;
    float *running_dg = work->running_dg, own_shares[CHUNK];
    matrix_row_dots(own_shares, chunk->d_output, chunk->update);
    for (size_t t = 0; t < chunk->length; t++) {
        const struct token_decay token = decay_of_token(chunk, t, per_channel);
        vector summed_dg = splat(0), own_share = splat(own_shares[t]);
        for (size_t i = 0, at = t * pitch; i < width; i += LANES, at += LANES) {
            vector decay = decay_at(token, i), q = load(query + at), k = load(key + at);
            vector folded_dq = load(d_query + at), folded_dk = load(d_key + at);
            vector folded_de = delta ? load(d_eraser + at) : splat(0);
            vector grown_dk = growth_at(token, i) * multiply_add(own_share, q, folded_dk);
            store(d_query + at, scale * decay * multiply_add(own_share, k, folded_dq));
            store(d_key + at, delta ? grown_dk - decay * folded_de : grown_dk);
            if (!gated)
                continue;
            vector running = load(running_dg + i), change = k * folded_dk - q * folded_dq;
            store(running_dg + i, running + (delta ? change - load(eraser + at) * folded_de : change));
            if (per_channel)
                store(d_gate + at, running);
            else
                summed_dg += running;
        }
        if (gated && !per_channel)
            token_dg[t] = sum_of_lanes(summed_dg);
    }
}

/* Writes dq, dk and dg. The workspace's running_dg must hold the first token's dg. */
SIMD_FUNCTION void unfold_gradients(const struct sweep *sweep, const struct chunk *chunk) {
    const struct head *head = sweep->head;
    const struct workspace *work = &sweep->work;
    float token_dg[CHUNK]; /* summed over the channels */
    WITH_CONSTANTS(unfold_rows, chunk->per_channel, head->variant->delta, sweep, chunk, token_dg);
    write_rows(head, chunk, head->dq, work->d_query);
    write_rows(head, chunk, head->dk, chunk->d_key);
    if (chunk->per_channel)
        write_rows(head, chunk, head->dg, work->d_gate);
    else if (head->dg)
        write_scalars(head, chunk, head->dg, token_dg);
}

#endif
