/* A warp takes one stretch of one token at a time. Its lanes move neighbouring 16-byte pieces, and each has
 * several in flight, because a few multiprocessors can only keep memory busy that way. Every element is
 * summed by one lane in the order of its slots, so the size of the grid changes no bit. */
#include "device/gpu/block.cuh"
#include "device/gpu/launch.cuh"
#include "ragged/gpu/call.h"

namespace {

/* Under a cap a multiprocessor gets one block, so that is the largest. Otherwise small ones end more evenly.
 */
constexpr int CAPPED_THREADS = 1024, UNCAPPED_THREADS = 256;
constexpr int DEPTH = 4, STRETCH = DEPTH * WARP; /* pieces for a lane, and for a warp */

static_assert(RAGGED_HIDDEN_MULTIPLE == PIECE, "a row is whole pieces");

__host__ DEVICE unsigned stretches_per_token(const movement &call) {
    return (unsigned)(call.hidden / PIECE + STRETCH - 1) / STRETCH;
}

DEVICE unsigned first_stretch() {
    return blockIdx.x * (blockDim.x / WARP) + (unsigned)warp_index();
}

DEVICE unsigned warps_in_grid() {
    return gridDim.x * (blockDim.x / WARP);
}

/* Memory is read and written in whole structs, or nvcc splits the access. But an array that is only ever
 * copied whole is left on the stack by clang 15. */
DEVICE piece by_words(const piece whole) {
    return {{whole.words[0], whole.words[1], whole.words[2], whole.words[3]}};
}

/* Of the `count` pieces at `from`, a lane takes `first` and those whole warps after it. Past the end it has
 * zeros. */
DEVICE void load_pieces(piece (&held)[DEPTH], const piece *from, int first, int count) {
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        held[i] = {};
        if (i * WARP < count - first)
            held[i] = by_words((from + first)[i * WARP]);
    }
}

DEVICE void store_pieces(piece *to, const piece (&held)[DEPTH], int first, int count) {
    UNROLL
    for (int i = 0; i < DEPTH; i++)
        if (i * WARP < count - first)
            (to + first)[i * WARP] = by_words(held[i]);
}

/* A lane's part of one stretch. */
struct share {
    int token, column, pitch; /* the last two in pieces */

    DEVICE share(const movement &call, unsigned stretch)
        : token((int)(stretch / stretches_per_token(call))),
          column((int)(stretch % stretches_per_token(call)) * STRETCH + lane_index()),
          pitch(call.hidden / PIECE) {
    }
    DEVICE void load(piece (&held)[DEPTH], const void *rows, int row) const {
        load_pieces(held, (const piece *)rows + (size_t)row * (size_t)pitch, column, pitch);
    }
    DEVICE void store(void *rows, int row, const piece (&held)[DEPTH]) const {
        store_pieces((piece *)rows + (size_t)row * (size_t)pitch, held, column, pitch);
    }
};

template <bool WEIGHTED> DEVICE void send(const movement &call, const share lane) {
    const int end = (lane.token + 1) * call.top_k;
    int slot = lane.token * call.top_k;
    while (slot < end && call.rows[slot] == NO_ROW)
        slot++;
    if (slot == end)
        return;
    piece held[DEPTH], scaled[DEPTH];
    lane.load(held, call.from, lane.token);
    for (; slot < end; slot++) {
        const int row = call.rows[slot];
        const float weight = WEIGHTED ? call.weights[slot] : 1;
        if (row == NO_ROW)
            continue;
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            UNROLL
            for (int word = 0; word < PIECE / 2; word++) {
                const uint32_t pair = held[i].words[word];
                scaled[i].words[word] =
                    WEIGHTED ? pack_bf16(weight * low_of(pair), weight * high_of(pair)) : pair;
            }
        }
        lane.store(call.to, row, scaled);
    }
}

template <bool WEIGHTED> DEVICE void collect(const movement &call, const share lane) {
    float sums[DEPTH][PIECE] = {};
    piece held[DEPTH];
    for (int slot = lane.token * call.top_k; slot < (lane.token + 1) * call.top_k; slot++) {
        const int row = call.rows[slot];
        const float weight = WEIGHTED ? call.weights[slot] : 1;
        if (row == NO_ROW)
            continue;
        lane.load(held, call.from, row);
        UNROLL
        for (int i = 0; i < DEPTH; i++) {
            UNROLL
            for (int word = 0; word < PIECE / 2; word++) {
                sums[i][2 * word] += weight * low_of(held[i].words[word]);
                sums[i][2 * word + 1] += weight * high_of(held[i].words[word]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < DEPTH; i++) {
        UNROLL
        for (int word = 0; word < PIECE / 2; word++)
            held[i].words[word] = pack_bf16(sums[i][2 * word], sums[i][2 * word + 1]);
    }
    lane.store(call.to, lane.token, held);
}

template <bool TO_EXPERTS, bool WEIGHTED>
__global__ void __launch_bounds__(CAPPED_THREADS) move(const movement call) {
    const unsigned stretches = (unsigned)call.tokens * stretches_per_token(call);
    for (unsigned stretch = first_stretch(); stretch < stretches; stretch += warps_in_grid()) {
        if constexpr (TO_EXPERTS)
            send<WEIGHTED>(call, share(call, stretch));
        else
            collect<WEIGHTED>(call, share(call, stretch));
    }
}

/* It stands in for an all-gather, which also runs on the multiprocessors. The runtime's own copy might use a
 * copy engine, and then compete for nothing but memory. */
__global__ void __launch_bounds__(CAPPED_THREADS) gather(const plain_copy call) {
    const size_t pieces = call.bytes / sizeof(piece);
    for (size_t first = (size_t)first_stretch() * STRETCH; first < pieces;
         first += (size_t)warps_in_grid() * STRETCH) {
        const int count = pieces - first < STRETCH ? (int)(pieces - first) : STRETCH;
        piece held[DEPTH];
        load_pieces(held, (const piece *)call.from + first, lane_index(), count);
        store_pieces((piece *)call.to + first, held, lane_index(), count);
    }
}

template <auto KERNEL, class Call>
int launch(const char *name, const Call &call, size_t stretches, launch_place place, struct error *err) {
    const int threads = place.most_blocks ? CAPPED_THREADS : UNCAPPED_THREADS;
    const size_t warps = (size_t)(threads / WARP), wanted = (stretches + warps - 1) / warps,
                 cap = (size_t)place.most_blocks;
    return gpu_launch<KERNEL>(name, {cap && cap < wanted ? cap : wanted, threads, 0}, place.stream, call,
                              err);
}

} // namespace

/* 2^31 stretches would take over 4 TB, so they are counted in 32 bits. */
int ragged_move(const movement *call, launch_place place, struct error *err) {
    const size_t stretches = (size_t)call->tokens * stretches_per_token(*call);
    if (call->to_experts)
        return call->weights ? launch<move<true, true>>("combine-bwd", *call, stretches, place, err)
                             : launch<move<true, false>>("dispatch", *call, stretches, place, err);
    return call->weights ? launch<move<false, true>>("combine", *call, stretches, place, err)
                         : launch<move<false, false>>("dispatch-bwd", *call, stretches, place, err);
}

int ragged_gather(const plain_copy *call, launch_place place, struct error *err) {
    return launch<gather>("all-gather", *call, (call->bytes / sizeof(piece) + STRETCH - 1) / STRETCH, place,
                          err);
}
