/* The matrix step: one warp multiplies 16 x 16 tiles of bf16 on the tensor cores, and sums in fp32.
 *
 * A tile is spread over the warp's registers. Sums and operands have the same layout, and both operands run
 * along the inner dimension, so a result becomes either operand of the next product without leaving its lane.
 * Each vendor supplies:
 *
 *     tile_row(e), tile_column(e)     where this lane's element e lies. 2n and 2n + 1 are neighbours in a row
 *     multiply_add(sum, a, b)         sum += a b'
 *     load(panel, column)             the operand that starts at that column
 *     load_as_b(panel, column)        the same, in the registers that suit a b
 *     load_transposed(panel, column)  its transpose, likewise
 *
 * The last four must be reached by all of a warp's lanes together. */
#ifndef KERNLAP_DEVICE_GPU_TILE_CUH
#define KERNLAP_DEVICE_GPU_TILE_CUH

#include "device/gpu/block.cuh"

constexpr int TILE_ELEMENTS = TILE * TILE / WARP; /* in each lane */

struct tile {
    float at[TILE_ELEMENTS];
};

struct alignas(2 * TILE_ELEMENTS) operand {
    uint32_t pairs[TILE_ELEMENTS / 2];
};

#if defined(GPU_TILES_NVIDIA)
#include "device/gpu/tile_nvidia.cuh"
#elif defined(GPU_TILES_AMD)
#include "device/gpu/tile_amd.cuh"
#endif

DEVICE operand narrow(const tile &values) {
    operand rounded;
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e += 2)
        rounded.pairs[e / 2] = pack_bf16(values.at[e], values.at[e + 1]);
    return rounded;
}

DEVICE tile widen(const operand &rounded) {
    tile values;
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e += 2) {
        values.at[e] = low_of(rounded.pairs[e / 2]);
        values.at[e + 1] = high_of(rounded.pairs[e / 2]);
    }
    return values;
}

DEVICE tile scale_all(tile values, float factor) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] *= factor;
    return values;
}

/* Multiplies each row, or each column, by its own factor. */
DEVICE tile scale_rows(tile values, const float *factors) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] *= factors[tile_row(e)];
    return values;
}

DEVICE tile scale_columns(tile values, const float *factors) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] *= factors[tile_column(e)];
    return values;
}

/* a b' */
DEVICE tile multiply(const operand &a, const operand &b) {
    tile product = {};
    multiply_add(product, a, b);
    return product;
}

/* a b', for whole panels. */
template <int COLUMNS> DEVICE tile multiply(const panel<COLUMNS> &a, const panel<COLUMNS> &b) {
    tile product = {};
    UNROLL
    for (int column = 0; column < COLUMNS; column += TILE)
        multiply_add(product, load(a, column), load(b, column));
    return product;
}

/* Rounds the first `rows` x `columns` into memory. `to`, `stride` and `columns` must be multiples of 2. */
DEVICE void store(bf16 *to, const tile &values, int stride = TILE, int rows = TILE, int columns = TILE) {
    const operand rounded = narrow(values);
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e += 2)
        if (tile_row(e) < rows && tile_column(e) < columns)
            *(uint32_t *)(to + (tile_row(e) * stride + tile_column(e))) = rounded.pairs[e / 2];
}

DEVICE void store(float (&to)[TILE][TILE], const tile &values) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        to[tile_row(e)][tile_column(e)] = values.at[e];
}

DEVICE void store_diagonal(float *to, const tile &values) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        if (tile_row(e) == tile_column(e))
            to[tile_row(e)] = values.at[e];
}

#endif
