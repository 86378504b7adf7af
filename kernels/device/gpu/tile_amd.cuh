/* Tiles over v_mfma_f32_16x16x16bf16_1k. Include tile.cuh instead.
 *
 * Lane l has four columns of row l % 16, from 4 (l / 16). That is the instruction's A operand. */
#ifndef KERNLAP_DEVICE_GPU_TILE_AMD_CUH
#define KERNLAP_DEVICE_GPU_TILE_AMD_CUH

DEVICE int tile_row(int) {
    return lane_index() % 16;
}

DEVICE int tile_column(int element) {
    return 4 * (lane_index() / 16) + element;
}

/* The instruction's result has the transposed layout, so it is asked for the transpose: b a'. */
DEVICE void multiply_add(tile &sum, const operand &a, const operand &b) {
    mfma_16x16x16(sum.at, b.pairs, a.pairs);
}

template <int COLUMNS> DEVICE operand load(const panel<COLUMNS> &from, int column = 0) {
    return *(const operand *)&from.at[tile_row(0)][column + tile_column(0)];
}

template <int COLUMNS> DEVICE operand load_as_b(const panel<COLUMNS> &from, int column = 0) {
    return load(from, column);
}

template <int COLUMNS> DEVICE operand load_transposed(const panel<COLUMNS> &from, int column = 0) {
    operand loaded;
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e += 2)
        loaded.pairs[e / 2] = from.at[tile_column(e)][column + tile_row(e)].bits |
                              (uint32_t)from.at[tile_column(e + 1)][column + tile_row(e)].bits << 16;
    return loaded;
}

#endif
