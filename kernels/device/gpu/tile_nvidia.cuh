/* Tiles over mma.m16n8k16 and ldmatrix. Include tile.cuh instead.
 *
 * A tile is four 8 x 8 blocks, one in each pair of elements: top left, bottom left, top right, bottom right.
 * Within a block, lane l has columns 2 (l % 4) and the next of row l / 4. That is the instruction's A
 * operand, and also two of its 16 x 8 results side by side. */
#ifndef KERNLAP_DEVICE_GPU_TILE_NVIDIA_CUH
#define KERNLAP_DEVICE_GPU_TILE_NVIDIA_CUH

DEVICE int tile_row(int element) {
    return lane_index() / 4 + 8 * (element / 2 % 2);
}

DEVICE int tile_column(int element) {
    return 2 * (lane_index() % 4) + element % 2 + 8 * (element / 4);
}

/* The top blocks of b give the left half of the sum, and its bottom blocks the right. */
DEVICE void multiply_add(tile &sum, const operand &a, const operand &b) {
    mma_m16n8k16(sum.at, a.pairs, b.pairs[0], b.pairs[2]);
    mma_m16n8k16(sum.at + 4, a.pairs, b.pairs[1], b.pairs[3]);
}

/* Lanes 8n to 8n + 7 name the rows of block n. */
template <int COLUMNS> DEVICE operand load(const panel<COLUMNS> &from, int column = 0) {
    operand loaded;
    ldmatrix_x4(loaded.pairs, &from.at[lane_index() % 16][column + 8 * (lane_index() / 16)]);
    return loaded;
}

/* The instruction wants each half of b in two neighbouring registers, and ldmatrix fills four neighbours. So
 * a b is best loaded with the blocks off the diagonal exchanged, and they are exchanged back in name only. */
DEVICE operand exchanged(const operand &blocks) {
    return {{blocks.pairs[0], blocks.pairs[2], blocks.pairs[1], blocks.pairs[3]}};
}

template <int COLUMNS> DEVICE operand load_as_b(const panel<COLUMNS> &from, int column = 0) {
    const int lane = lane_index();
    operand loaded;
    ldmatrix_x4(loaded.pairs, &from.at[lane % 8 + 8 * (lane / 16)][column + 8 * (lane / 8 % 2)]);
    return exchanged(loaded);
}

/* The instruction transposes each block in its place. */
template <int COLUMNS> DEVICE operand load_transposed(const panel<COLUMNS> &from, int column = 0) {
    operand loaded;
    ldmatrix_x4_trans(loaded.pairs, &from.at[lane_index() % 16][column + 8 * (lane_index() / 16)]);
    return exchanged(loaded);
}

#endif
