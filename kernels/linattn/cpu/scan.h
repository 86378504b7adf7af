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
    const struct matrix *left, *right;
    const struct matrix *partial, *out;
};

/* state[i][j] += left[t][i] * right[t][j]. */
static inline struct step adding(const struct matrix *left, const struct matrix *right) {
    return (struct step){.left = left, .right = right};
}

/* out[t] = left[t] * state. `partial` holds the sums from one tile to the next, and may be `out`. */
static inline struct step reading(const struct matrix *left, const struct matrix *partial,
                                  const struct matrix *out) {
    return (struct step){.left = left, .partial = partial, .out = out};
}

static inline struct step step_if(bool wanted, struct step step) {
    return wanted ? step : (struct step){0};
}

/* Leave out what is not wanted, but not the second step. The steps' matrices share one pitch, except an
 * `out`.
 */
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

/* A place in the first token's row of a matrix, and the distance to the next token's. */
struct cursor {
    float *at;
    ptrdiff_t step;
};

SIMD_INLINE struct cursor cursor_in(const struct matrix *matrix, struct scan scan, size_t column) {
    if (!matrix)
        return (struct cursor){0};
    ptrdiff_t pitch = (ptrdiff_t)matrix->pitch;
    return (struct cursor){row_of(matrix, scan.reversed ? scan.tokens - 1 : 0) + column,
                           scan.reversed ? -pitch : pitch};
}

/* A step whose matrices are copied out, or each store would oblige the compiler to read them again. */
struct step_cursors {
    bool adds, reads;
    struct cursor left, right, partial, out;
};

SIMD_INLINE struct step_cursors cursors_of(struct step step, struct scan scan, size_t column) {
    return (struct step_cursors){step.right != NULL,
                                 step.out != NULL,
                                 cursor_in(step.left, scan, 0),
                                 cursor_in(step.right, scan, column),
                                 cursor_in(step.partial, scan, column),
                                 cursor_in(step.out, scan, column)};
}

/* `offset` leads from the first token's row to this one's, in the matrices of the common pitch. The top
 * tile's sums start from zero, and the bottom tile's are the result. */
SIMD_INLINE void take_step(vector *state, struct tile tile, bool bottom, struct step_cursors step,
                           ptrdiff_t token, ptrdiff_t offset) {
    static const float zeros[WIDE_VECTORS * LANES];
    if (step.adds)
        add_outer_product(state, tile, step.left.at + tile.row + offset, step.right.at + offset);
    if (step.reads) {
        const struct cursor from = tile.row == 0 ? (struct cursor){(float *)zeros, 0} : step.partial;
        const struct cursor to = bottom ? step.out : step.partial;
        read_state(to.at + token * to.step, from.at + token * from.step, step.left.at + tile.row + offset,
                   state, tile);
    }
}

/* The tile, and those below it. */
SIMD_INLINE void scan_strip(struct scan scan, struct tile tile, struct prefetcher *ahead) {
    const struct matrix start = *scan.start, end = *scan.end;
    const struct step_cursors first = cursors_of(scan.steps[0], scan, tile.column),
                              second = cursors_of(scan.steps[1], scan, tile.column),
                              third = cursors_of(scan.steps[2], scan, tile.column);
    const size_t steps = (first.adds || first.reads) + 1 + (third.adds || third.reads);
    for (; tile.row < end.rows; tile.row += tile.rows) {
        const bool bottom = tile.row + tile.rows == end.rows;
        vector state[TILE_ROWS * WIDE_VECTORS];
        load_tile(state, tile, start);
        if (scan.start_column_scale)
            scale_columns(state, tile, scan.start_column_scale);
        for (ptrdiff_t token = 0, offset = 0; token < (ptrdiff_t)scan.tokens;
             token++, offset += second.left.step) {
            take_step(state, tile, bottom, first, token, offset);
            take_step(state, tile, bottom, second, token, offset);
            take_step(state, tile, bottom, third, token, offset);
        }
        if (scan.end_row_scale)
            scale_rows(state, tile, scan.end_row_scale);
        if (scan.end_column_scale)
            scale_columns(state, tile, scan.end_column_scale);
        store_tile(end, tile, state);
        prefetch_some(ahead, steps * MATRIX_STEP * tile.rows * tile.vectors / MULTIPLIES_PER_PREFETCH);
    }
}

/* Like matrix_compute, it is copied into each caller, which knows the form of its scan. */
SIMD_SPECIALISED void scan_tokens(struct scan scan, struct prefetcher *ahead) {
    FOR_EACH_STRIP(tile, scan.end->columns, scan_strip(scan, tile, ahead));
}

#endif
