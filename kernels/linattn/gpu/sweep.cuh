/* The loop that all four sweeps share. A block takes one slice of one head's state along one sequence, with
 * 16 of the slice's columns or rows in each warp. The warps share only the copies of each chunk's operands,
 * which run several chunks ahead of the arithmetic.
 *
 * A sweep is a struct over a sweep_shape, with:
 *
 *     BACKWARDS                          whether it takes the chunks last to first
 *     stage                              one chunk's operands in shared memory
 *     fetch(stage, call, chunk, strip)   starts to copy them
 *     step(state, stage, call, chunk, strip)
 */
#ifndef KERNLAP_LINATTN_GPU_SWEEP_CUH
#define KERNLAP_LINATTN_GPU_SWEEP_CUH

#include "linattn/gpu/chunk.cuh"

/* Three settings that a search on a GPU may give to the compiler. */

/* The most chunks in shared memory at once. A chunk's arithmetic is shorter than the wait for memory, but
 * more stages cost resident blocks. */
#ifndef KERNLAP_SWEEP_STAGES
#define KERNLAP_SWEEP_STAGES 4
#endif
static_assert(KERNLAP_SWEEP_STAGES >= 2 && KERNLAP_SWEEP_STAGES <= 8, "KERNLAP_SWEEP_STAGES must be 2 to 8");

/* The warps in a block, as far as the state has strips for them. With 0 the launch chooses. */
#ifndef KERNLAP_SWEEP_WARPS
#define KERNLAP_SWEEP_WARPS 0
#endif
static_assert(KERNLAP_SWEEP_WARPS == 0 || KERNLAP_SWEEP_WARPS == 2 || KERNLAP_SWEEP_WARPS == 4 ||
                  KERNLAP_SWEEP_WARPS == 8,
              "KERNLAP_SWEEP_WARPS must be 2, 4 or 8, or 0 to let the launch choose");

/* The most shared memory for a block. Above the default, a device that has less refuses the launch. */
#ifndef KERNLAP_SWEEP_SHARED_KB
#define KERNLAP_SWEEP_SHARED_KB (MOST_SHARED_BYTES / 1024)
#endif
static_assert(KERNLAP_SWEEP_SHARED_KB >= 64 && KERNLAP_SWEEP_SHARED_KB <= 227,
              "KERNLAP_SWEEP_SHARED_KB must be 64 to 227");

template <int WIDTH_, int WARPS, bool DELTA_> struct sweep_shape {
    static constexpr int WIDTH = WIDTH_, TILES = WIDTH / TILE, SLICE = WARPS * TILE, THREADS = WARPS * WARP;
    static constexpr bool DELTA = DELTA_;
};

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

/* Writes a tile of tokens by the warp's 16 channels into a [B,T,H,D] tensor. */
DEVICE void store_strip(bf16 *tensor, const tile &values, const linattn_call &call, const chunk &part,
                        const strip &own) {
    store(tensor + part.at + own.first(), values, part.stride, part.tokens, call.dim - own.first());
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

template <class Sweep> struct pipeline {
    static constexpr int FITTING = (int)(KERNLAP_SWEEP_SHARED_KB * 1024 / sizeof(typename Sweep::stage));
    static constexpr int STAGES = FITTING < KERNLAP_SWEEP_STAGES ? FITTING : KERNLAP_SWEEP_STAGES;
    static_assert(STAGES >= 2,
                  "KERNLAP_SWEEP_SHARED_KB must hold two stages: one is read while another is filled");
    typename Sweep::stage stages[STAGES];
};

template <class Shape> __host__ DEVICE unsigned slices_in(const linattn_call &call) {
    return (unsigned)((call.dim + Shape::SLICE - 1) / Shape::SLICE);
}

/* Shared memory limits the resident blocks anyway, so the compiler is told not to spill for the sake of more.
 */
template <class Shape, class Sweep>
static __global__ void __launch_bounds__(Shape::THREADS, 1) sweep(const linattn_call call) {
    constexpr int STAGES = pipeline<Sweep>::STAGES;
    auto &stages = ((pipeline<Sweep> *)shared_bytes())->stages;
    /* A head's blocks are neighbours, so they run together and find each other's operands in L2. */
    const unsigned slices = slices_in<Shape>(call), task = blockIdx.x / slices;
    const strip own = {task, (int)(blockIdx.x % slices) * Shape::SLICE, warp_index() * TILE};
    const sequence within = sequence_at(call, (int)(task / (unsigned)call.heads));
    const int head = (int)(task % (unsigned)call.heads), count = chunks_in(within.tokens);

    tile state[Shape::TILES] = {};
    for (int step = 1 - STAGES; step < count; step++) {
        if (step >= 0) {
            copy_wait<STAGES - 2>();
            block_barrier(); /* this step's stage is full, and every warp has left the one before */
        }
        const int ahead = step + STAGES - 1;
        if (ahead < count)
            Sweep::fetch(stages[(unsigned)ahead % STAGES], call,
                         chunk_of(call, within, head, Sweep::BACKWARDS ? count - 1 - ahead : ahead), own);
        copy_commit(); /* even if it is empty, because the wait counts groups */
        if (step >= 0)
            Sweep::step(state, stages[(unsigned)step % STAGES], call,
                        chunk_of(call, within, head, Sweep::BACKWARDS ? count - 1 - step : step), own);
    }
}

template <template <class> class Sweep, class Shape>
int launch_sweep_as(const char *name, const linattn_call &call, gpu_stream *stream, struct error *err) {
    const size_t blocks = (size_t)call.sequences * (size_t)call.heads * slices_in<Shape>(call);
    const grid size = {blocks, Shape::THREADS, sizeof(pipeline<Sweep<Shape>>)};
    return gpu_launch<sweep<Shape, Sweep<Shape>>>(name, size, stream, call, err);
}

/* Blocks of four warps copy each operand half as often, but with few heads they would leave multiprocessors
 * idle. At the narrowest width there is little to copy, and at the widest there are blocks enough. */
template <template <class> class Sweep>
int launch_sweep(const char *name, const linattn_call &call, gpu_stream *stream, struct error *err) {
    return with_width_and_rule(call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        constexpr bool DELTA = decltype(delta)::value;
        constexpr int GIVEN = KERNLAP_SWEEP_WARPS < WIDTH / TILE ? KERNLAP_SWEEP_WARPS : WIDTH / TILE;
        using small_blocks = sweep_shape<WIDTH, GIVEN ? GIVEN : WIDTH == 256 ? 4 : 2, DELTA>;
        using large_blocks = sweep_shape<WIDTH, GIVEN ? GIVEN : WIDTH == 64 ? 2 : 4, DELTA>;
        const size_t large_count =
            (size_t)call.sequences * (size_t)call.heads * slices_in<large_blocks>(call);
        return 2 * large_count <= (size_t)call.multiprocessors
                   ? launch_sweep_as<Sweep, small_blocks>(name, call, stream, err)
                   : launch_sweep_as<Sweep, large_blocks>(name, call, stream, err);
    });
}

#endif
