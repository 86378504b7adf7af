/* Products and rearrangements of small matrices, over the vector type of simd.h. */
#ifndef KERNLAP_DEVICE_SIMD_MATRIX_H
#define KERNLAP_DEVICE_SIMD_MATRIX_H

#include "device/matrix.h"
#include "device/prefetch.h"
#include "device/simd.h"

/* left * right, or left' * right. */
struct term {
    const struct matrix *left, *right;
    bool transposed;
};

/* start + term. `start` may be left out. */
struct sum {
    const struct matrix *start;
    struct term term;
};

static inline struct term times(const struct matrix *left, const struct matrix *right) {
    return (struct term){left, right, false};
}

static inline struct term transposed_times(const struct matrix *left, const struct matrix *right) {
    return (struct term){left, right, true};
}

/* A tile is the part of a result that is summed in registers. The wider it is, the fewer loads each multiply
 * costs, and the more sums are in flight to hide its latency. Narrower ones take the columns that are left.
 */
enum {
    TILE_ROWS = 4,
    WIDE_VECTORS = REGISTERS == 32 ? 4 : 3,
    HALF_VECTORS = 2,
    NARROW_ROWS = 8, /* of one vector */
    /* A wider vector gets through the same rows in fewer multiplies, so it must fetch more often. */
    MULTIPLIES_PER_PREFETCH = 512 / LANES,
};

struct tile {
    size_t row, column;
    size_t rows, vectors; /* constants wherever a tile is made, so that its loops unroll */
};

/* A term whose matrices are copied out, or each store would oblige the compiler to read them again. */
struct factors {
    bool transposed;
    struct matrix left, right;
};

SIMD_INLINE struct factors factors_of(struct term term) {
    return (struct factors){term.transposed, *term.left, *term.right};
}

/* Adds the part of a term that lies between `first` and `end` of its inner dimension. */
SIMD_INLINE void add_steps(vector *sums, struct tile tile, struct factors term, size_t first, size_t end) {
    size_t row_step = term.transposed ? 1 : term.left.pitch,
           inner_step = term.transposed ? term.left.pitch : 1;
    const float *left = term.left.at + tile.row * row_step + first * inner_step;
    const float *right = row_of(&term.right, first) + tile.column;
    for (size_t inner = first; inner < end; inner++, left += inner_step, right += term.right.pitch) {
        vector columns[WIDE_VECTORS];
        UNROLLED
        for (size_t v = 0; v < tile.vectors; v++)
            columns[v] = pinned(load(right + v * LANES));
        UNROLLED
        for (size_t r = 0; r < tile.rows; r++) {
            vector factor = splat(left[r * row_step]), *row = sums + r * tile.vectors;
            UNROLLED
            for (size_t v = 0; v < tile.vectors; v++)
                row[v] = pinned(multiply_add(factor, columns[v], row[v]));
        }
    }
}

/* Returns the number of steps along the inner dimension. */
SIMD_INLINE size_t add_term(vector *sums, struct tile tile, struct factors term) {
    size_t first = term.left.lower && term.transposed ? tile.row : 0;
    size_t end = term.left.lower && !term.transposed ? tile.row + tile.rows : term.right.rows;
    add_steps(sums, tile, term, first, end);
    return end - first;
}

/* Where the tile's vector number `index` lies. */
SIMD_INLINE float *place_in(struct matrix matrix, struct tile tile, size_t index) {
    return row_of(&matrix, tile.row + index / tile.vectors) + tile.column + index % tile.vectors * LANES;
}

SIMD_INLINE void load_tile(vector *sums, struct tile tile, struct matrix from) {
    UNROLLED
    for (size_t i = 0; i < tile.rows * tile.vectors; i++)
        sums[i] = load(place_in(from, tile, i));
}

SIMD_INLINE void store_tile(struct matrix to, struct tile tile, const vector *sums) {
    UNROLLED
    for (size_t i = 0; i < tile.rows * tile.vectors; i++)
        store(place_in(to, tile, i), sums[i]);
}

SIMD_INLINE void scale_rows(vector *sums, struct tile tile, const float *factors) {
    UNROLLED
    for (size_t i = 0; i < tile.rows * tile.vectors; i++)
        sums[i] *= factors[tile.row + i / tile.vectors];
}

SIMD_INLINE void scale_columns(vector *sums, struct tile tile, const float *factors) {
    UNROLLED
    for (size_t i = 0; i < tile.rows * tile.vectors; i++)
        sums[i] *= load(factors + tile.column + i % tile.vectors * LANES);
}

/* The tile, and those below it. */
SIMD_INLINE void compute_strip(struct matrix out, struct sum sum, struct tile tile,
                               struct prefetcher *ahead) {
    const struct matrix start = sum.start ? *sum.start : out;
    const struct factors term = factors_of(sum.term);
    for (; tile.row < out.rows; tile.row += tile.rows) {
        vector sums[TILE_ROWS * WIDE_VECTORS];
        UNROLLED
        for (size_t i = 0; i < tile.rows * tile.vectors; i++)
            sums[i] = sum.start ? load(place_in(start, tile, i)) : splat(0);
        size_t steps = add_term(sums, tile, term);
        store_tile(out, tile, sums);
        prefetch_some(ahead, steps * tile.rows * tile.vectors / MULTIPLIES_PER_PREFETCH);
    }
}

/* Cuts a matrix's columns into strips, and runs the statement with the top tile of each. It is a macro so
 * that the tile's size is a constant there. Two half tiles are quicker than a wide one and a narrow one. */
#define FOR_EACH_STRIP(top, columns, statement)                                                              \
    do {                                                                                                     \
        size_t column = 0, left = (columns) / LANES;                                                         \
        for (; left >= WIDE_VECTORS && left != WIDE_VECTORS + 1;                                             \
             left -= WIDE_VECTORS, column += (size_t)WIDE_VECTORS * LANES) {                                 \
            const struct tile top = {0, column, TILE_ROWS, WIDE_VECTORS};                                    \
            statement;                                                                                       \
        }                                                                                                    \
        for (; left >= HALF_VECTORS; left -= HALF_VECTORS, column += (size_t)HALF_VECTORS * LANES) {         \
            const struct tile top = {0, column, TILE_ROWS, HALF_VECTORS};                                    \
            statement;                                                                                       \
        }                                                                                                    \
        if (MATRIX_STEP / LANES == 1 && left > 0) {                                                          \
            const struct tile top = {0, column, NARROW_ROWS, 1};                                             \
            statement;                                                                                       \
        }                                                                                                    \
    } while (0)

/* `out` may be the sum's start, but not a factor. Each caller gets a copy that knows the form of its sum:
 * tiles are so small that deciding it for each would cost a fifth of their time. */
SIMD_SPECIALISED void matrix_compute(const struct matrix *result, struct sum sum, struct prefetcher *ahead) {
    const struct matrix out = *result;
    FOR_EACH_STRIP(tile, out.columns, compute_strip(out, sum, tile, ahead));
}

SIMD_FUNCTION void matrix_transpose(struct matrix out, struct matrix in) {
    for (size_t row = 0; row < in.rows; row += LANES) {
        for (size_t column = 0; column < in.columns; column += LANES) {
            vector square[LANES];
            load_transposed(square, row_of(&in, row) + column, in.pitch);
            UNROLLED
            for (size_t i = 0; i < LANES; i++)
                store(row_of(&out, column + i) + row, square[i]);
        }
    }
}

/* out = left * right, on and below the diagonal of a MATRIX_STEP square, or only below it. The rest is zero.
 */
SIMD_FUNCTION void matrix_lower_product(struct matrix out, const struct matrix *left,
                                        const struct matrix *right, bool with_diagonal,
                                        struct prefetcher *ahead) {
    static const float columns[MATRIX_STEP] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const struct sum sum = {.term = times(left, right)};
    struct matrix top_half = out;
    top_half.rows = NARROW_ROWS;
    for (size_t column = 0; column < NARROW_ROWS; column += LANES)
        compute_strip(top_half, sum, (struct tile){0, column, NARROW_ROWS, 1}, ahead);
    const struct tile bottom_half = MATRIX_STEP / LANES == 1
                                        ? (struct tile){NARROW_ROWS, 0, NARROW_ROWS, 1}
                                        : (struct tile){NARROW_ROWS, 0, TILE_ROWS, HALF_VECTORS};
    for (struct tile tile = bottom_half; tile.column < MATRIX_STEP; tile.column += tile.vectors * LANES)
        compute_strip(out, sum, tile, ahead);
    for (size_t row = 0; row < MATRIX_STEP; row++) {
        vector end = splat(columns[row] + (float)with_diagonal);
        for (size_t i = 0; i < MATRIX_STEP; i += LANES) {
            float *at = row_of(&out, row) + i;
            store(at, choose(load(columns + i) < end, load(at), splat(0)));
        }
    }
}

/* out[r] = the dot product of row r of `a` and row r of `b`. */
SIMD_FUNCTION void matrix_row_dots(float *out, struct matrix a, struct matrix b) {
    for (size_t row = 0; row < a.rows; row += LANES) {
        vector sums[LANES], total = splat(0);
        UNROLLED
        for (size_t r = 0; r < LANES; r++)
            sums[r] = splat(0);
        for (size_t i = 0; i < a.columns; i += LANES) {
            UNROLLED
            for (size_t r = 0; r < LANES; r++)
                sums[r] = multiply_add(load(row_of(&a, row + r) + i), load(row_of(&b, row + r) + i), sums[r]);
        }
        transpose_square(sums);
        UNROLLED
        for (size_t r = 0; r < LANES; r++)
            total += sums[r];
        store(out + row, total);
    }
}

SIMD_FUNCTION void copy_rows(float *to, size_t to_stride, const float *from, size_t from_stride, size_t rows,
                             size_t length) {
    size_t whole = length - length % LANES;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < whole; i += LANES)
            store(to + row * to_stride + i, load(from + row * from_stride + i));
    for (size_t row = 0; row < rows && whole < length; row++)
        memcpy(to + row * to_stride + whole, from + row * from_stride + whole, (length - whole) * sizeof *to);
}

/* Copies in `rows` rows that lie `stride` apart, and zeroes the rest of the matrix. */
SIMD_INLINE void matrix_gather(struct matrix out, const float *from, size_t stride, size_t rows) {
    if (rows < out.rows || out.length < out.columns)
        memset(out.at, 0, out.rows * out.pitch * sizeof *out.at);
    copy_rows(out.at, out.pitch, from, stride, rows, out.length);
}

/* The reverse of matrix_gather. */
SIMD_INLINE void matrix_scatter(float *to, size_t stride, size_t rows, struct matrix in) {
    copy_rows(to, stride, in.at, in.pitch, rows, in.length);
}

/* The same for results that will not be read again soon. Where the rows are whole cache lines, it writes past
 * the caches, which saves fetching each line first. Other threads see them only after finish_streaming. */
SIMD_FUNCTION void matrix_stream(float *to, size_t stride, size_t rows, struct matrix in) {
    if (((uintptr_t)to / sizeof *to | stride | in.length) % FLOATS_PER_LINE) {
        matrix_scatter(to, stride, rows, in);
        return;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < in.length; i += MATRIX_STEP) {
            UNROLLED
            for (size_t lane = 0; lane < MATRIX_STEP; lane += LANES)
                store_streaming(to + row * stride + i + lane, load(row_of(&in, row) + i + lane));
        }
}

#endif
