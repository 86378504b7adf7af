/* A chunk is up to CHUNK tokens whose decay is folded into q and k.
 *
 * Let d_t be the product of the decays from the chunk's start to token t, and w that of the whole chunk.
 * Folding them into the rows of q and k leaves a problem without decay, so one kernel serves every variant:
 *
 *     Q_t = q_t d_t / sqrt(D)     K_t = k_t / d_t     E_t = -k_t d_t
 *
 * The delta rule makes each token's update depend on the state before it. Solving for all of a chunk's
 * updates at once, from the state S before the chunk, leaves the additive problem:
 *
 *     U = V, or with the delta rule U = diag(beta) R, where R = V + E S + L U and L = E K' below the diagonal
 *
 * What is left is a scan (scan.h):
 *
 *     for each token:  S += K_t' U_t,  O_t = Q_t S
 *     S = diag(w) S
 */
#ifndef KERNLAP_LINATTN_CPU_CHUNK_H
#define KERNLAP_LINATTN_CPU_CHUNK_H

#include "linattn/cpu/decay.h"

/* Returns `out`, which may be `rows`. */
SIMD_FUNCTION struct matrix normalise_rows(struct matrix out, struct matrix rows) {
    float squares[CHUNK];
    matrix_row_dots(squares, rows, rows);
    for (size_t t = 0; t < CHUNK; t++) {
        float scale = 1 / sqrtf(squares[t] + (float)FUSED_EPSILON);
        for (size_t i = 0; i < rows.columns; i += LANES)
            store(row_of(&out, t) + i, scale * load(row_of(&rows, t) + i));
    }
    return out;
}

/* The last two arguments are constants, so that the loop has no branch. */
SIMD_INLINE void fold_rows(const struct sweep *sweep, const struct chunk *chunk, struct matrix q_rows,
                           struct matrix k_rows, bool per_channel, bool delta) {
    const size_t width = sweep->work.width, pitch = chunk->key.pitch, last = chunk->length - 1;
    const float scale = sweep->query_scale;
    float *query = chunk->query.at, *key = chunk->key.at, *eraser = chunk->eraser.at;
    for (size_t t = 0; t < CHUNK; t++) {
        /* Rows past the end are zero, so any finite decay serves them. */
        const struct token_decay token = decay_of_token(chunk, least_of(t, last), per_channel);
        for (size_t i = 0, at = t * pitch; i < width; i += LANES, at += LANES) {
            vector q = load(row_of(&q_rows, t) + i), k = load(row_of(&k_rows, t) + i);
            vector decay = decay_at(token, i);
            store(query + at, scale * decay * q);
            store(key + at, k * growth_at(token, i));
            if (delta)
                store(eraser + at, k * -decay);
        }
    }
}

/* Turns q and k into Q, K and E. */
SIMD_FUNCTION void fold_decay(const struct sweep *sweep, const struct chunk *chunk, struct matrix q,
                              struct matrix k) {
    WITH_CONSTANTS(fold_rows, chunk->per_channel, sweep->head->variant->delta, sweep, chunk, q, k);
}

/* Reads q, k and the gates of the chunk that starts at token `first`. */
SIMD_FUNCTION void chunk_read(struct sweep *sweep, struct chunk *chunk, size_t first) {
    const struct head *head = sweep->head;
    chunk->first = first;
    chunk->length = least_of(CHUNK, sweep->end - first);
    decay_prepare(sweep, chunk);
    struct matrix q = view_rows(head, chunk, chunk->query, head->q);
    struct matrix k = view_rows(head, chunk, chunk->key, head->k);
    if (head->variant->delta)
        read_scalars(head, chunk, chunk->beta, head->beta);
    if (head->variant->fused) {
        for (size_t t = 0; t < CHUNK; t += LANES)
            store(chunk->beta + t, logistic(load(chunk->beta + t)));
        q = normalise_rows(chunk->query, q);
        k = normalise_rows(chunk->key, k);
    }
    fold_decay(sweep, chunk, q, k);
}

/* Finds L, from K' in the workspace. */
SIMD_FUNCTION void find_overlaps(struct sweep *sweep, const struct chunk *chunk) {
    matrix_lower_product(sweep->work.overlaps, &chunk->eraser, &sweep->work.transposed, false, &sweep->ahead);
}

/* w, or NULL where it is 1 and a product need not apply it. */
static inline const float *state_decay(const struct sweep *sweep, const struct chunk *chunk) {
    return sweep->head->variant->decay == DECAY_NONE ? NULL : chunk->whole_decay;
}

#endif
