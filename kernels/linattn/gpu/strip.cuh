/* What one warp works with in a step of a sweep. `Shape` is a sweep_shape, from sweep.cuh. */
#ifndef KERNLAP_LINATTN_GPU_STRIP_CUH
#define KERNLAP_LINATTN_GPU_STRIP_CUH

#include "linattn/gpu/chunk.cuh"

/* A warp's part of the state. */
struct strip {
    size_t task;  /* sequence * heads + head */
    int slice;    /* the block's first column or row */
    int in_slice; /* the warp's, counted from there */

    DEVICE int first() const {
        return slice + in_slice;
    }
};

/* A panel that only the delta rule has. */
template <class Shape, int COLUMNS> using delta_panel = panel<Shape::DELTA ? COLUMNS : 0>;

/* The floats in a stage: w for so many channels, or a scalar decay's factors. */
template <class Shape, int CHANNELS> using decay_floats = float[Shape::SCALAR ? 4 * CHUNK : CHANNELS];

/* Where the decay is a scalar, multiplies each token's column by its factor. Otherwise fold has done as much.
 */
template <class Shape> DEVICE operand with_factors(const operand &by_token, const float *decay, int factors) {
    if constexpr (Shape::SCALAR)
        return narrow(scale_columns(widen(by_token), decay + factors));
    else
        return by_token;
}

/* Where a lane's results for one chunk go, as seen from its first element. */
struct place {
    int index;         /* of the chunk, within its sequence */
    size_t at;         /* in a [B,T,H,D] tensor */
    int stride;        /* from one token to the next, there */
    int rows, columns; /* how many more exist */
};

DEVICE place place_of(const linattn_call &call, const chunk &part, const strip &own) {
    const int row = tile_row(0), column = own.first() + tile_column(0);
    return {part.index, part.at + (size_t)(row * part.stride + column), part.stride, part.tokens - row,
            call.dim - column};
}

/* Writes a tile of tokens by the warp's 16 channels into a [B,T,H,D] tensor. */
DEVICE void store_strip(bf16 *tensor, const tile &values, const place &out) {
    const operand rounded = narrow(values);
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e += 2) {
        const int row = tile_row(e) - tile_row(0), column = tile_column(e) - tile_column(0);
        bf16 *to = tensor + out.at + row * out.stride + column;
        if (row < out.rows && column < out.columns)
            *(uint32_t *)to = rounded.pairs[e / 2];
    }
}

/* A product along the state's width. With two partial sums, each instruction need not wait for the last. */
struct long_sum {
    tile parts[2];

    DEVICE void add(int n, const operand &a, const operand &b) {
        multiply_add(parts[n % 2], a, b);
    }

    DEVICE tile total() const {
        tile sum;
        UNROLL
        for (int e = 0; e < TILE_ELEMENTS; e++)
            sum.at[e] = parts[0].at[e] + parts[1].at[e];
        return sum;
    }
};

#endif
