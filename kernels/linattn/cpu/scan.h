/* The recurrence itself, for tokens whose decay is folded away: each adds an outer product to a state, and
 * reads a row from it.
 *
 * A tile of the state stays in registers while all of a chunk's tokens pass over it. Unlike matrix products
 * over the chunk, this takes no arithmetic beyond the recurrence's own, and no transposed or masked matrix.
 */
#ifndef KERNLAP_LINATTN_CPU_SCAN_H
#define KERNLAP_LINATTN_CPU_SCAN_H

#include "device/simd_matrix.h"

enum { MOST_STEPS = 3 };

/* What is done for each token t: one of adding() and reading(), or nothing. */
struct step {
    const struct matrix *left, *right, *out;
};

/* state[i][j] += left[t][i] * right[t][j]. */
static inline struct step adding(const struct matrix *left, const struct matrix *right) {
    return (struct step){.left = left, .right = right};
}

/* out[t] = left[t] * state. */
static inline struct step reading(const struct matrix *left, const struct matrix *out) {
    return (struct step){.left = left, .out = out};
}

static inline struct step step_if(bool wanted, struct step step) {
    return wanted ? step : (struct step){0};
}

/* Leave out what is not wanted, but not the second step. The steps' matrices share one pitch. */
struct scan {
    size_t tokens;
    bool reversed;
    const struct matrix *start, *end; /* the state; they may be one matrix */
    const float *start_column_scale, *end_column_scale, *end_row_scale;
    struct step steps[MOST_STEPS];
};

SIMD_INLINE void add_outer_product(vector *state, struct tile tile, const float *rows, const float *columns) {
    vector factors[WIDE_VECTORS];
    UNROLLED
    for (size_t v = 0; v < tile.vectors; v++)
        factors[v] = pinned(load(columns + v * LANES));
    UNROLLED
    for (size_t r = 0; r < tile.rows; r++) {
        vector factor = splat(rows[r]), *row = state + r * tile.vectors;
        UNROLLED
        for (size_t v = 0; v < tile.vectors; v++)
            row[v] = pinned(multiply_add(factor, factors[v], row[v]));
    }
}

/* to = from + probe * state. */
SIMD_INLINE void read_state(float *to, const float *from, const float *probe, const vector *state,
                            struct tile tile) {
    vector sums[WIDE_VECTORS];
    UNROLLED
    for (size_t v = 0; v < tile.vectors; v++)
        sums[v] = pinned(load(from + v * LANES));
    UNROLLED
    for (size_t r = 0; r < tile.rows; r++) {
        vector factor = splat(probe[r]);
        UNROLLED
        for (size_t v = 0; v < tile.vectors; v++)
            sums[v] = pinned(multiply_add(factor, state[r * tile.vectors + v], sums[v]));
    }
    UNROLLED
    for (size_t v = 0; v < tile.vectors; v++)
        store(to + v * LANES, sums[v]);
}

/* A step as places in its matrices' first rows. They are copied out, or each store would oblige the compiler
 * to read them again. */
struct placed_step {
    bool adds, reads;
    const float *left, *right;
    float *out;
};

SIMD_INLINE struct placed_step place_step(struct step step, size_t column) {
    if (step.right)
        return (struct placed_step){.adds = true, .left = step.left->at, .right = step.right->at + column};
    if (step.out)
        return (struct placed_step){.reads = true, .left = step.left->at, .out = step.out->at + column};
    return (struct placed_step){0};
}

/* `offset` leads to the token's rows. The top tile's sums start from zero, and the others add to them. */
SIMD_INLINE void take_step(vector *state, struct tile tile, bool top, struct placed_step step,
                           ptrdiff_t offset) {
    static const float zeros[WIDE_VECTORS * LANES];
    if (step.adds)
        add_outer_product(state, tile, step.left + tile.row + offset, step.right + offset);
    if (step.reads)
        read_state(step.out + offset, top ? zeros : step.out + offset, step.left + tile.row + offset, state,
                   tile);
}

SIMD_INLINE void scan_tile(struct scan scan, struct tile tile, bool top, struct matrix start,
                           struct matrix end, const struct placed_step steps[MOST_STEPS], ptrdiff_t pitch) {
    const ptrdiff_t last = pitch * (ptrdiff_t)(scan.tokens - 1), stop = scan.reversed ? -pitch : last + pitch;
    vector state[TILE_ROWS * WIDE_VECTORS];
    load_tile(state, tile, start);
    if (scan.start_column_scale)
        scale_columns(state, tile, scan.start_column_scale);
    for (ptrdiff_t offset = scan.reversed ? last : 0; offset != stop;
         offset += scan.reversed ? -pitch : pitch) {
        UNROLLED
        for (size_t i = 0; i < MOST_STEPS; i++)
            take_step(state, tile, top, steps[i], offset);
    }
    if (scan.end_row_scale)
        scale_rows(state, tile, scan.end_row_scale);
    if (scan.end_column_scale)
        scale_columns(state, tile, scan.end_column_scale);
    store_tile(end, tile, state);
}

/* The top tile of a strip, and those below it. The top one has a copy of the loop to itself, so that the
 * others' need not ask. */
SIMD_INLINE void scan_strip(struct scan scan, struct tile tile, struct prefetcher *ahead) {
    const struct matrix start = *scan.start, end = *scan.end;
    const struct placed_step steps[MOST_STEPS] = {place_step(scan.steps[0], tile.column),
                                                  place_step(scan.steps[1], tile.column),
                                                  place_step(scan.steps[2], tile.column)};
    const ptrdiff_t pitch = (ptrdiff_t)scan.steps[1].left->pitch;
    const size_t products = (scan.steps[0].left != NULL) + 1 + (scan.steps[2].left != NULL);
    scan_tile(scan, tile, true, start, end, steps, pitch);
    while ((tile.row += tile.rows) < end.rows) {
        prefetch_some(ahead, products * MATRIX_STEP * tile.rows * tile.vectors / MULTIPLIES_PER_PREFETCH);
        scan_tile(scan, tile, false, start, end, steps, pitch);
    }
}

/* Like matrix_compute, it is copied into each caller, which knows the form of its scan. */
SIMD_SPECIALISED void scan_tokens(struct scan scan, struct prefetcher *ahead) {
    FOR_EACH_STRIP(tile, scan.end->columns, scan_strip(scan, tile, ahead));
}

#endif
