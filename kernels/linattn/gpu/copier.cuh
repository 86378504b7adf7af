/* The ways in which a sweep copies one chunk's operands to shared memory. A sweep lists its copies once, as
 * calls of `matrix` and `floats` on any of these. They take the arguments of fetch_panel and fetch_floats. */
#ifndef KERNLAP_LINATTN_GPU_COPIER_CUH
#define KERNLAP_LINATTN_GPU_COPIER_CUH

#include "device/gpu/block.cuh"

template <int THREADS> struct plain_copier {
    template <int COLUMNS>
    DEVICE void matrix(panel<COLUMNS> &to, const bf16 *from, int stride = COLUMNS, int rows = TILE,
                       int columns = COLUMNS) {
        fetch_panel<THREADS>(to, from, stride, rows, columns);
    }

    template <int COUNT> DEVICE void floats(float (&to)[COUNT], const float *from) {
        fetch_floats<THREADS>(to, from);
    }
};

/* The tuned path goes through the list twice: to start the copies, and after a step's arithmetic to land
 * them. So even a device that copies through its registers does not wait for each. A piece that is absent
 * keeps its address, which is never read, so that every address advances by a constant. */
template <int THREADS, bool LANDING> struct phased_copier {
    started_copy *next; /* among the thread's own. Once the loops are unrolled, these are registers */

    DEVICE void move(bool own, void *to, const void *from, bool present) {
        started_copy &copy = *next++;
        if (own && LANDING)
            land_copy(to, copy);
        else if (own)
            copy = start_copy(to, from, present);
    }

    template <int COLUMNS>
    DEVICE void matrix(panel<COLUMNS> &to, const bf16 *from, int stride = COLUMNS, int rows = TILE,
                       int columns = COLUMNS) {
        constexpr int PER_ROW = COLUMNS / PIECE, ROWS_AT_ONCE = THREADS / PER_ROW;
        static_assert(THREADS % PER_ROW == 0, "each thread keeps to one column");
        const unsigned thread = threadIdx.x % THREADS; /* which tells the compiler its range */
        const int column = (int)(thread % PER_ROW) * PIECE, top = (int)(thread / PER_ROW);
        UNROLL
        for (int first = 0; first < TILE; first += ROWS_AT_ONCE) {
            const int row = top + first;
            const bool own = row < TILE;
            move(own, &to.at[own ? row : 0][column], from + (size_t)row * (size_t)stride + column,
                 row < rows && column < columns);
        }
    }

    template <int COUNT> DEVICE void floats(float (&to)[COUNT], const float *from) {
        static_assert(COUNT <= 4 * THREADS, "one copy for each thread must be enough");
        const int first = 4 * thread_index();
        move(first < COUNT, to + first, from + first, true);
    }
};

#endif
