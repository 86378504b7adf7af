/* Products and rearrangements of small matrices, over the vector type of simd.h. */
#ifndef KERNLAP_DEVICE_SIMD_MATRIX_H
#define KERNLAP_DEVICE_SIMD_MATRIX_H

#include "device/matrix.h"
#include "device/prefetch.h"
#include "device/simd.h"

enum { MOST_TERMS = 3 };

/* left * right, or left' * right. */
struct term {
    const struct matrix *left, *right;
    bool transposed;
};

/* diag(start_scale) * start + the terms. Leave out what is not wanted. */
struct sum {
    const struct matrix *start;
    const float *start_scale;
    struct term terms[MOST_TERMS];
};

static inline struct term times(const struct matrix *left, const struct matrix *right) {
    return (struct term){left, right, false};
}

static inline struct term transposed_times(const struct matrix *left, const struct matrix *right) {
    return (struct term){left, right, true};
}

/* A tile is the part of a result that is summed in registers; half of them are left for the operands. The
 * narrow one takes the columns that do not fill a wide one. */
enum {
    WIDE_ROWS = 4,
    WIDE_VECTORS = REGISTERS / 2 / WIDE_ROWS,
    WIDE_COLUMNS = WIDE_VECTORS * LANES,
    NARROW_ROWS = 8,
    NARROW_VECTORS = 1,
    TILE_VECTORS = WIDE_ROWS * WIDE_VECTORS,
    MULTIPLIES_PER_PREFETCH = 32,
};

struct tile {
    size_t row, column;
    size_t rows, vectors; /* constants wherever a tile is made, so that its loops unroll */
};

/* Returns the number of steps along the inner dimension. */
SIMD_INLINE size_t add_term(vector *sums, struct tile tile, const struct term *term) {
    const struct matrix *left = term->left, *right = term->right;
    size_t first = left->lower && term->transposed ? tile.row : 0;
    size_t end = left->lower && !term->transposed ? tile.row + tile.rows : right->rows;
    size_t row_step = term->transposed ? 1 : left->pitch, inner_step = term->transposed ? left->pitch : 1;
    const float *factors = left->at + tile.row * row_step, *columns = right->at + tile.column;
    for (size_t inner = first; inner < end; inner++) {
        UNROLLED
        for (size_t r = 0; r < tile.rows; r++) {
            vector factor = splat(factors[inner * inner_step + r * row_step]);
            UNROLLED
            for (size_t v = 0; v < tile.vectors; v++) {
                vector *sum = &sums[r * tile.vectors + v];
                *sum = multiply_add(factor, load(columns + inner * right->pitch + v * LANES), *sum);
            }
        }
    }
    return end - first;
}

SIMD_INLINE void compute_tile(const struct matrix *out, const struct sum *sum, struct tile tile,
                              struct prefetcher *ahead) {
    vector sums[TILE_VECTORS];
    UNROLLED
    for (size_t i = 0; i < tile.rows * tile.vectors; i++)
        sums[i] = splat(0);
    if (sum->start) {
        UNROLLED
        for (size_t r = 0; r < tile.rows; r++) {
            const float *from = row_of(sum->start, tile.row + r) + tile.column;
            vector scale = splat(sum->start_scale ? sum->start_scale[tile.row + r] : 1);
            UNROLLED
            for (size_t v = 0; v < tile.vectors; v++)
                sums[r * tile.vectors + v] = scale * load(from + v * LANES);
        }
    }
    size_t steps = 0;
    for (size_t i = 0; i < MOST_TERMS && sum->terms[i].left; i++)
        steps += add_term(sums, tile, &sum->terms[i]);
    const struct matrix result = *out; /* or each store would oblige the compiler to read it again */
    UNROLLED
    for (size_t r = 0; r < tile.rows; r++) {
        UNROLLED
        for (size_t v = 0; v < tile.vectors; v++)
            store(row_of(&result, tile.row + r) + tile.column + v * LANES, sums[r * tile.vectors + v]);
    }
    prefetch_some(ahead, steps * tile.rows * tile.vectors / MULTIPLIES_PER_PREFETCH);
}

/* `out` may be the sum's start, but not a factor. */
SIMD_FUNCTION void matrix_compute(const struct matrix *out, const struct sum *sum, struct prefetcher *ahead) {
    size_t column = 0;
    for (; column + WIDE_COLUMNS <= out->columns; column += WIDE_COLUMNS)
        for (size_t row = 0; row < out->rows; row += WIDE_ROWS)
            compute_tile(out, sum, (struct tile){row, column, WIDE_ROWS, WIDE_VECTORS}, ahead);
    for (; column < out->columns; column += LANES)
        for (size_t row = 0; row < out->rows; row += NARROW_ROWS)
            compute_tile(out, sum, (struct tile){row, column, NARROW_ROWS, NARROW_VECTORS}, ahead);
}

SIMD_FUNCTION void matrix_transpose(struct matrix out, struct matrix in) {
    for (size_t row = 0; row < in.rows; row += LANES) {
        for (size_t column = 0; column < in.columns; column += LANES) {
            vector square[LANES];
            UNROLLED
            for (size_t i = 0; i < LANES; i++)
                square[i] = load(row_of(&in, row + i) + column);
            transpose_square(square);
            UNROLLED
            for (size_t i = 0; i < LANES; i++)
                store(row_of(&out, column + i) + row, square[i]);
        }
    }
}

/* Zeroes what is above the diagonal of a MATRIX_STEP square, and the diagonal too unless it is kept. */
SIMD_FUNCTION void matrix_keep_lower(struct matrix square, bool keep_diagonal) {
    static const float columns[MATRIX_STEP] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t row = 0; row < MATRIX_STEP; row++) {
        vector end = splat(columns[row] + (float)keep_diagonal);
        for (size_t i = 0; i < MATRIX_STEP; i += LANES) {
            float *at = row_of(&square, row) + i;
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

/* Copies in `rows` rows of `length` floats that lie `stride` apart, and zeroes the rest of the matrix. */
SIMD_INLINE void matrix_gather(struct matrix out, const float *from, size_t stride, size_t rows,
                               size_t length) {
    if (rows < out.rows || length < out.columns)
        memset(out.at, 0, out.rows * out.pitch * sizeof *out.at);
    copy_rows(out.at, out.pitch, from, stride, rows, length);
}

/* The reverse of matrix_gather. */
SIMD_INLINE void matrix_scatter(float *to, size_t stride, size_t rows, size_t length, struct matrix in) {
    copy_rows(to, stride, in.at, in.pitch, rows, length);
}

#endif
