/* The two ways in which a sweep copies a chunk's operands to shared memory. A sweep lists its copies once, as
 * calls on either copier:
 *
 *     rows(panel, tensor, call, chunk, first)   its rows of a [B,T,H,D] tensor, from column `first` on
 *     matrix(panel, from, stride)               a matrix that fold left
 *     floats(array, from)                       floats that fold left
 */
#ifndef KERNLAP_LINATTN_GPU_COPIER_CUH
#define KERNLAP_LINATTN_GPU_COPIER_CUH

#include "linattn/gpu/chunk.cuh"

/* The plain path's copier works out every address for every chunk. */
template <int THREADS> struct plain_copier {
    template <int COLUMNS>
    DEVICE void rows(panel<COLUMNS> &to, const bf16 *tensor, const linattn_call &call, const chunk &part,
                     int first = 0) {
        fetch_rows<THREADS>(to, tensor, call, part, first);
    }

    template <int COLUMNS> DEVICE void matrix(panel<COLUMNS> &to, const bf16 *from, int stride = COLUMNS) {
        fetch_panel<THREADS>(to, from, stride);
    }

    template <int COUNT> DEVICE void floats(float (&to)[COUNT], const float *from) {
        fetch_floats<THREADS>(to, from);
    }
};

/* A thread's part in one of the listed copies. */
struct copy_cursor {
    const char *from; /* its first piece of the next chunk */
    int to;           /* that piece's distance from the start of the destination, in bytes */
    int row;          /* its token; beyond every token if its column is in the padding */
};

/* The tuned path's copier goes through the list once to aim the cursors, and then twice for each chunk: to
 * start the copies, and after a step's arithmetic to land them. So a device that copies through its registers
 * does not wait for each. Once aimed, it takes only `tokens` from the chunk. */
enum copy_phase { PHASE_AIM, PHASE_START, PHASE_LAND };

template <int THREADS, copy_phase PHASE> struct cursor_copier {
    /* These walk along the thread's own arrays. Once the list is unrolled, those are registers. */
    copy_cursor *cursor;
    started_copy *started;
    ptrdiff_t row_step, folded_step; /* in bytes, from one chunk to the next */

    template <int COLUMNS>
    DEVICE void rows(panel<COLUMNS> &to, const bf16 *tensor, const linattn_call &call, const chunk &part,
                     int first = 0) {
        if (PHASE == PHASE_AIM)
            cursor->row = kept(first + column<COLUMNS>() < call.dim ? top_row<COLUMNS>() : INT32_MAX);
        copy_panel<true>(to, tensor + part.at + first, part.stride, part.tokens, row_step);
    }

    template <int COLUMNS> DEVICE void matrix(panel<COLUMNS> &to, const bf16 *from, int stride = COLUMNS) {
        copy_panel<false>(to, from, stride, TILE, folded_step);
    }

    template <int COUNT> DEVICE void floats(float (&to)[COUNT], const float *from) {
        static_assert(COUNT <= 4 * THREADS, "one copy for each thread must be enough");
        aim(from + 4 * thread_index(), (int)sizeof(piece) * thread_index());
        copy_piece(4 * thread_index() < COUNT, to, 0, true);
        finish(folded_step);
    }

  private:
    template <int COLUMNS> static DEVICE int top_row() {
        return (int)(threadIdx.x / (COLUMNS / PIECE));
    }

    template <int COLUMNS> static DEVICE int column() {
        return (int)(threadIdx.x % (COLUMNS / PIECE)) * PIECE;
    }

    DEVICE void aim(const void *from, int to) {
        if (PHASE != PHASE_AIM)
            return;
        cursor->from = kept((const char *)from);
        cursor->to = kept(to);
    }

    /* An absent piece keeps its address, which is not read, so that every address advances by a constant. */
    DEVICE void copy_piece(bool own, void *to, ptrdiff_t from_cursor, bool present) {
        if (own && PHASE == PHASE_START)
            *started = start_copy((char *)to + cursor->to, cursor->from + from_cursor, present);
        if (own && PHASE == PHASE_LAND)
            land_copy((char *)to + cursor->to, *started);
        started++;
    }

    DEVICE void finish(ptrdiff_t step) {
        if (PHASE == PHASE_START)
            cursor->from += step;
        cursor++;
    }

    template <bool RAGGED, int COLUMNS>
    DEVICE void copy_panel(panel<COLUMNS> &to, const bf16 *from, int stride, int tokens, ptrdiff_t step) {
        constexpr int PER_ROW = COLUMNS / PIECE, ROWS_AT_ONCE = THREADS / PER_ROW, BYTES = sizeof(bf16);
        static_assert(THREADS % PER_ROW == 0, "each thread keeps to one column");
        const int top = top_row<COLUMNS>(), left = column<COLUMNS>();
        aim(from + (ptrdiff_t)top * stride + left, (top * panel<COLUMNS>::PITCH + left) * BYTES);
        UNROLL
        for (int row = 0; row < TILE; row += ROWS_AT_ONCE)
            copy_piece(ROWS_AT_ONCE <= TILE || thread_index() < TILE * PER_ROW, to.at[row],
                       (ptrdiff_t)(row * stride) * BYTES, !RAGGED || cursor->row < tokens - row);
        finish(step);
    }
};

#endif
