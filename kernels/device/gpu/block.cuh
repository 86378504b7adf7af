/* What a block of threads works with, the same for every vendor: bf16, sums over a warp, and shared memory.
 */
#ifndef KERNLAP_DEVICE_GPU_BLOCK_CUH
#define KERNLAP_DEVICE_GPU_BLOCK_CUH

#include "device/gpu/runtime.h"
#include "device/gpu/vendor.cuh"

DEVICE float widen(bf16 value) {
    return __uint_as_float((uint32_t)value.bits << 16);
}

DEVICE bf16 narrow(float value) {
    return {(uint16_t)pack_bf16(value, 0)};
}

/* The reverse of pack_bf16. */
DEVICE float low_of(uint32_t pair) {
    return __uint_as_float(pair << 16);
}

DEVICE float high_of(uint32_t pair) {
    return __uint_as_float(pair & 0xffff0000u);
}

DEVICE int thread_index() {
    return (int)threadIdx.x;
}

DEVICE int lane_index() {
    return (int)(threadIdx.x % WARP);
}

DEVICE int warp_index() {
    return (int)(threadIdx.x / WARP);
}

/* Every lane must call it, and each gets the sum. */
DEVICE float warp_sum(float value) {
    UNROLL
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += shuffle_xor(value, distance);
    return value;
}

/* All of a block's shared memory is one struct, whose size the launch gives. */
template <class Layout> DEVICE Layout &shared_memory() {
    static_assert(sizeof(Layout) <= MOST_SHARED_BYTES, "too large for a block's shared memory");
    return *(Layout *)shared_bytes();
}

constexpr int TILE = 16; /* the side of the square that tile.cuh multiplies */
constexpr int PIECE = 8; /* bf16 values in a piece */

/* The most that a thread moves with one instruction. */
struct alignas(16) piece {
    uint32_t words[PIECE / 2];
};

/* TILE rows in shared memory. The padding puts the same column of eight rows in different banks. */
template <int COLUMNS> struct alignas(16) panel {
    static constexpr int PITCH = COLUMNS + PIECE;
    bf16 at[TILE][PITCH];
};

/* The whole block starts to copy `rows` x `columns` values, both above 0, and to zero the rest of the panel.
 * `from`, `stride` and `columns` must be multiples of PIECE. */
template <int THREADS, int COLUMNS>
DEVICE void fetch_panel(panel<COLUMNS> &to, const bf16 *from, int stride = COLUMNS, int rows = TILE,
                        int columns = COLUMNS) {
    constexpr int PER_ROW = COLUMNS / PIECE, ROWS_AT_ONCE = THREADS / PER_ROW;
    static_assert(THREADS % PER_ROW == 0, "each thread keeps to one column");
    const int column = (int)(threadIdx.x % PER_ROW) * PIECE;
    UNROLL
    for (int first = 0; first < TILE; first += ROWS_AT_ONCE) {
        const int row = first + (int)(threadIdx.x / PER_ROW);
        const bool present = row < rows && column < columns;
        if (ROWS_AT_ONCE <= TILE || row < TILE)
            copy_async(&to.at[row][column], from + (present ? row * stride + column : 0), present);
    }
}

/* The reverse, without the padding. A thread stores the pieces that it would fetch. */
template <int THREADS, int COLUMNS>
DEVICE void store_panel(bf16 *to, const panel<COLUMNS> &from, int stride, int rows, int columns) {
    constexpr int PER_ROW = COLUMNS / PIECE, ROWS_AT_ONCE = THREADS / PER_ROW;
    const int column = (int)(threadIdx.x % PER_ROW) * PIECE;
    UNROLL
    for (int first = 0; first < TILE; first += ROWS_AT_ONCE) {
        const int row = first + (int)(threadIdx.x / PER_ROW);
        if (row < rows && column < columns)
            *(piece *)(to + (row * stride + column)) = *(const piece *)&from.at[row][column];
    }
}

/* Starts to copy an array of floats, aligned to 16 bytes at both ends. */
template <int THREADS, int COUNT> DEVICE void fetch_floats(float (&to)[COUNT], const float *from) {
    static_assert(COUNT <= 4 * THREADS, "one copy for each thread must be enough");
    const int first = 4 * thread_index();
    if (first < COUNT)
        copy_async(to + first, from + first, true);
}

#endif
