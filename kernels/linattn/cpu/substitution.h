/* The delta rule's triangular system, solved a tile at a time while its right-hand side is still in
 * registers. */
#ifndef KERNLAP_LINATTN_CPU_SUBSTITUTION_H
#define KERNLAP_LINATTN_CPU_SUBSTITUTION_H

#include "device/simd_matrix.h"

/* X = start + term + L Y with Y = diag(beta) X, or the same with L'. L is zero on and above its diagonal.
 * `start` may be X. */
struct triangular_system {
    const struct matrix *start;
    struct term term;
    const struct matrix *overlaps; /* L */
    bool transposed;
    const float *beta;
    const struct matrix *x, *y;
};

/* Solves for the rows of a tile, which already have the share of every row outside it. */
SIMD_INLINE void solve_tile(vector *x, struct tile tile, struct triangular_system system,
                            struct factors overlaps) {
    UNROLLED
    for (size_t step = 0; step < tile.rows; step++) {
        size_t r = system.transposed ? tile.rows - 1 - step : step, t = tile.row + r;
        vector y[WIDE_VECTORS], beta = splat(system.beta[t]);
        UNROLLED
        for (size_t v = 0; v < tile.vectors; v++) {
            y[v] = beta * x[r * tile.vectors + v];
            store(place_in(overlaps.right, tile, r * tile.vectors + v), y[v]);
        }
        UNROLLED
        for (size_t other = 0; other < tile.rows; other++) {
            if (system.transposed ? other >= r : other <= r)
                continue;
            size_t u = tile.row + other;
            vector overlap =
                splat(overlaps.left.at[system.transposed ? t * MATRIX_STEP + u : u * MATRIX_STEP + t]);
            UNROLLED
            for (size_t v = 0; v < tile.vectors; v++)
                x[other * tile.vectors + v] = multiply_add(overlap, y[v], x[other * tile.vectors + v]);
        }
    }
}

/* A row depends on those above it, or with L' on those below it. */
SIMD_INLINE void solve_strip(struct triangular_system system, struct tile tile, struct prefetcher *ahead) {
    const struct matrix start = *system.start, out = *system.x;
    const struct factors term = factors_of(system.term),
                         overlaps = factors_of((struct term){system.overlaps, system.y, system.transposed});
    for (size_t solved = 0; solved < MATRIX_STEP; solved += tile.rows) {
        size_t first_solved = system.transposed ? MATRIX_STEP - solved : 0;
        tile.row = system.transposed ? first_solved - tile.rows : solved;
        vector x[TILE_ROWS * WIDE_VECTORS];
        load_tile(x, tile, start);
        size_t steps = add_term(x, tile, term) + solved;
        add_steps(x, tile, overlaps, first_solved, first_solved + solved);
        solve_tile(x, tile, system, overlaps);
        store_tile(out, tile, x);
        prefetch_some(ahead, steps * tile.rows * tile.vectors / MULTIPLIES_PER_PREFETCH);
    }
}

SIMD_SPECIALISED void solve_triangular(struct triangular_system system, struct prefetcher *ahead) {
    FOR_EACH_STRIP(tile, system.x->columns, solve_strip(system, tile, ahead));
}

#endif
