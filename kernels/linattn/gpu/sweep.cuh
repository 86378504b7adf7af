/* The loop that all four sweeps share. A block takes one slice of one head's state along one sequence or
 * span, with 16 of the slice's columns or rows in each warp. The warps share only the copies of each chunk's
 * operands, which run several chunks ahead of the arithmetic.
 *
 * A sweep is a struct over a sweep_shape, with:
 *
 *     BACKWARDS                                 whether it takes the chunks last to first
 *     BY_ROWS                                   whether a warp holds rows of the state, or else columns
 *     stage                                     one chunk's operands in shared memory
 *     fetch(copier, stage, call, chunk, strip)  lists the copies that fill it
 *     step(state, stage, call, place, strip)
 */
#ifndef KERNLAP_LINATTN_GPU_SWEEP_CUH
#define KERNLAP_LINATTN_GPU_SWEEP_CUH

#include "linattn/gpu/copier.cuh"
#include "linattn/gpu/spans.cuh"
#include "linattn/gpu/strip.cuh"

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

/* The last two are the tuned path's: with fold's copies of q and k, and without. */
enum sweep_form { FORM_PLAIN, FORM_BY_CHANNEL, FORM_SCALAR };

template <int WIDTH_, int CHOSEN_WARPS, bool DELTA_, sweep_form FORM> struct sweep_shape {
    static constexpr int WIDTH = WIDTH_, TILES = WIDTH / TILE;
    static constexpr int WANTED_WARPS = KERNLAP_SWEEP_WARPS ? KERNLAP_SWEEP_WARPS : CHOSEN_WARPS;
    static constexpr int WARPS = WANTED_WARPS < TILES ? WANTED_WARPS : TILES;
    static constexpr int SLICE = WARPS * TILE, THREADS = WARPS * WARP;
    static constexpr bool DELTA = DELTA_, TUNED = FORM != FORM_PLAIN, SCALAR = FORM == FORM_SCALAR;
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

template <class Sweep> DEVICE auto &stages_of() {
    return ((pipeline<Sweep> *)shared_bytes())->stages;
}

DEVICE sequence sequence_of(const linattn_call &call, const strip &own) {
    return sequence_at(call, (int)((unsigned)own.task / (unsigned)call.heads));
}

DEVICE int head_of(const linattn_call &call, const strip &own) {
    return (int)((unsigned)own.task % (unsigned)call.heads);
}

/* The plain path's loop, along a whole sequence. It finds each chunk afresh, to fetch it and again to use it.
 */
template <class Shape, class Sweep>
DEVICE void walk_sequence(tile (&state)[Shape::TILES], const linattn_call &call, const strip &own) {
    constexpr int STAGES = pipeline<Sweep>::STAGES;
    auto &stages = stages_of<Sweep>();
    const sequence within = sequence_of(call, own);
    const int head = head_of(call, own), count = chunks_in(within.tokens);
    for (int step = 1 - STAGES; step < count; step++) {
        if (step >= 0) {
            copy_wait<STAGES - 2>();
            block_barrier(); /* this step's stage is full, and every warp has left the one before */
        }
        const int ahead = step + STAGES - 1;
        if (ahead < count)
            Sweep::fetch(plain_copier<Shape::THREADS>(), stages[(unsigned)ahead % STAGES], call,
                         chunk_of(call, within, head, Sweep::BACKWARDS ? count - 1 - ahead : ahead), own);
        copy_commit(); /* even if it is empty, because the wait counts groups */
        if (step >= 0)
            Sweep::step(
                state, stages[(unsigned)step % STAGES], call,
                place_of(call, chunk_of(call, within, head, Sweep::BACKWARDS ? count - 1 - step : step), own),
                own);
    }
}

/* A thread's part in copying one chunk after another. */
template <class Shape, class Sweep> struct feed {
    static constexpr int ONWARDS = Sweep::BACKWARDS ? -1 : 1;
    static constexpr int MOST_LISTED = 7; /* copies in a sweep's list */
    using stage = typename Sweep::stage;

    chunk next; /* the first, but for `tokens`, which counts from the next to the end of the sequence */
    copy_cursor cursors[MOST_LISTED];
    started_copy started[sizeof(stage) / sizeof(piece) / Shape::THREADS + MOST_LISTED];

    template <copy_phase PHASE> DEVICE void run(stage &to, const linattn_call &call, const strip &own) {
        const ptrdiff_t row_bytes = (ptrdiff_t)sizeof(bf16) * CHUNK * next.stride;
        const ptrdiff_t folded_bytes = sizeof(folded_as<Shape::WIDTH, Shape::SCALAR>);
        const cursor_copier<Shape::THREADS, PHASE> copier = {cursors, started, ONWARDS * row_bytes,
                                                             ONWARDS * folded_bytes};
        Sweep::fetch(copier, to, call, next, own);
        if (PHASE == PHASE_START)
            next.tokens -= ONWARDS * CHUNK;
    }
};

/* The tuned path's loop, along one span. It finds the first chunk, and from there only adds. It calls
 * `use(stage, place)` for each. */
template <class Shape, class Sweep, class Use>
DEVICE void walk_span(const linattn_call &call, const strip &own, int span_index, Use use) {
    constexpr int STAGES = pipeline<Sweep>::STAGES, ONWARDS = feed<Shape, Sweep>::ONWARDS;
    auto &stages = stages_of<Sweep>();
    const sequence within = sequence_of(call, own);
    const span range = span_of(call, within, span_index);
    if (range.count == 0)
        return;
    chunk first =
        chunk_of(call, within, head_of(call, own), range.first + (Sweep::BACKWARDS ? range.count - 1 : 0));
    first.tokens = within.tokens - first.index * CHUNK;
    place out = place_of(call, first, own);
    out = {out.index, kept(out.at), out.stride, kept(out.rows), kept(out.columns)};

    feed<Shape, Sweep> copies = {first, {}, {}};
    copies.template run<PHASE_AIM>(stages[0], call, own);
    NO_UNROLL
    for (int filling = 0; filling < STAGES - 1; filling++) {
        if (filling < range.count) {
            copies.template run<PHASE_START>(stages[filling], call, own);
            copies.template run<PHASE_LAND>(stages[filling], call, own);
        }
        copy_commit();
    }
    finish_loads();
    auto *reading = &stages[0], *filling = &stages[STAGES - 1];
    NO_UNROLL
    for (int left = range.count; left > 0; left--) {
        copy_wait<STAGES - 2>();
        block_barrier(); /* as in the plain loop */
        if (left >= STAGES)
            copies.template run<PHASE_START>(*filling, call, own);
        use(*reading, out);
        finish_loads();
        if (left >= STAGES)
            copies.template run<PHASE_LAND>(*filling, call, own);
        copy_commit();
        out.index += ONWARDS;
        out.at += (size_t)(ptrdiff_t)(ONWARDS * CHUNK * out.stride);
        out.rows -= ONWARDS * CHUNK;
        filling = reading;
        reading = reading == &stages[STAGES - 1] ? &stages[0] : reading + 1;
    }
}

/* Where a lane's element e of tile n lies in a stored state, if the warp's strip starts at `first`. */
template <int WIDTH, bool BY_ROWS> DEVICE int index_in_state(int first, int n, int e) {
    const int own = first + tile_row(e), other = n * TILE + tile_column(e);
    return BY_ROWS ? other * WIDTH + own : own * WIDTH + other;
}

/* Leaves the state at zero in the span that the sweep takes first. */
template <class Shape, class Sweep>
DEVICE void enter_span(tile (&state)[Shape::TILES], const linattn_call &call, const strip &own,
                       int span_index) {
    const int boundary = Sweep::BACKWARDS ? span_index : span_index - 1;
    if (!Shape::TUNED || boundary < 0 || boundary >= call.spans - 1)
        return;
    const float *stored = state_at<Shape::WIDTH, Sweep::BACKWARDS>(call, own.task, boundary);
    UNROLL
    for (int n = 0; n < Shape::TILES; n++) {
        UNROLL
        for (int e = 0; e < TILE_ELEMENTS; e++)
            state[n].at[e] = stored[index_in_state<Shape::WIDTH, Sweep::BY_ROWS>(own.first(), n, e)];
    }
}

/* Shared memory limits the resident blocks anyway, so the compiler is told not to spill for the sake of more.
 */
template <class Shape, class Sweep>
static __global__ void __launch_bounds__(Shape::THREADS, 1) sweep(const linattn_call call) {
    /* A span's blocks are neighbours, so they run together and find each other's operands in L2. */
    const unsigned slices = slices_in<Shape>(call), spans = Shape::TUNED ? (unsigned)call.spans : 1;
    const unsigned group = blockIdx.x / slices;
    const strip own = {group / spans, (int)(blockIdx.x % slices) * Shape::SLICE, warp_index() * TILE};
    tile state[Shape::TILES] = {};
    enter_span<Shape, Sweep>(state, call, own, (int)(group % spans));
    if constexpr (Shape::TUNED) {
        walk_span<Shape, Sweep>(call, own, (int)(group % spans), [&](const auto &in, const place &out) {
            Sweep::step(state, in, call, out, own);
        });
    } else {
        walk_sequence<Shape, Sweep>(state, call, own);
    }
}

/* Blocks of four warps copy each operand half as often as blocks of two. At the narrowest width there is
 * little to copy. */
template <int WIDTH, bool DELTA, sweep_form FORM>
using usual_shape = sweep_shape<WIDTH, WIDTH == 64 ? 2 : 4, DELTA, FORM>;

/* These two give `launch` the call's sweep_shape. */
template <class Launch> int with_tuned_shape(const linattn_call &call, Launch launch) {
    return with_width_and_rule(call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        constexpr bool DELTA = decltype(delta)::value;
        return call.scalar ? launch(usual_shape<WIDTH, DELTA, FORM_SCALAR>())
                           : launch(usual_shape<WIDTH, DELTA, FORM_BY_CHANNEL>());
    });
}

/* Without spans, few heads would leave multiprocessors idle, so they get smaller blocks. At the widest there
 * are blocks enough. */
template <class Launch> int with_plain_shape(const linattn_call &call, Launch launch) {
    return with_width_and_rule(call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        constexpr bool DELTA = decltype(delta)::value;
        using small_blocks = sweep_shape<WIDTH, WIDTH == 256 ? 4 : 2, DELTA, FORM_PLAIN>;
        using large_blocks = usual_shape<WIDTH, DELTA, FORM_PLAIN>;
        const size_t large_count = tasks_in(call) * slices_in<large_blocks>(call);
        return 2 * large_count <= (size_t)call.multiprocessors ? launch(small_blocks())
                                                               : launch(large_blocks());
    });
}

template <template <class> class Sweep>
int launch_sweep(const char *name, const linattn_call &call, gpu_stream *stream, struct error *err) {
    const auto launch = [&](auto shape) {
        using Shape = decltype(shape);
        const size_t blocks = tasks_in(call) * (size_t)call.spans * slices_in<Shape>(call);
        const grid size = {blocks, Shape::THREADS, sizeof(pipeline<Sweep<Shape>>)};
        return gpu_launch<sweep<Shape, Sweep<Shape>>>(name, size, stream, call, err);
    };
    return call.tuned ? with_tuned_shape(call, launch) : with_plain_shape(call, launch);
}

#endif
