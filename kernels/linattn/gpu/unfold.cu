/* Adds the gradients' terms within each chunk to those that the sweeps found, and undoes the folding. One
 * block takes one segment of one head, with a thread for each channel.
 *
 * dA and dL come from the tensor cores. Their triangular products with Q, K and E stay in fp32, because dg is
 * a small difference of them. They are at most 32 multiply-adds for each element, beside up to 12 bf16 values
 * moved. */
#include "linattn/gpu/chunk.cuh"

namespace {

/* An eighth panel would not fit every device, so later contents take the place of earlier ones. */
template <int WIDTH> struct unfold_memory {
    panel<WIDTH> update, d_value;
    union {
        panel<WIDTH> d_output, d_eraser;
    };
    union {
        panel<WIDTH> key, dg;
    };
    panel<WIDTH> query;
    panel<WIDTH> d_query, d_key;                            /* dQ and dC, and then dq and dk */
    float d_scores[CHUNK][CHUNK], d_overlaps[CHUNK][CHUNK]; /* dA and dL, not masked */
    float warp_dg[WIDTH / WARP][CHUNK];
};

template <int WIDTH, bool DELTA>
DEVICE void fetch_chunk(unfold_memory<WIDTH> &to, const linattn_call &call, const chunk &part) {
    fetch_rows<WIDTH>(to.update, DELTA ? call.chunked.update : call.v, call, part);
    fetch_rows<WIDTH>(to.d_output, call.d_o, call, part);
    if (DELTA)
        fetch_rows<WIDTH>(to.d_value, call.dv, call, part);
    fetch_rows<WIDTH>(to.key, call.k, call, part);
    fetch_rows<WIDTH>(to.query, call.q, call, part);
    fetch_rows<WIDTH>(to.d_query, call.chunked.d_query, call, part);
    fetch_rows<WIDTH>(to.d_key, call.chunked.d_carried_key, call, part);
    copy_commit();
}

template <int WIDTH> DEVICE void write_channel(panel<WIDTH> &to, const float (&from)[CHUNK]) {
    UNROLL
    for (int t = 0; t < CHUNK; t++)
        to.at[t][thread_index()] = narrow(from[t]);
}

/* One channel of the chunk's K, and of its gradient. */
struct key_channel {
    float values[CHUNK], gradients[CHUNK];

    /* Takes the first `count` entries in a row of dA back to K and to that row of Q, or of dL to K and E. */
    DEVICE float add_row(const float (&d_triangle)[CHUNK], int count, float row, float d_row) {
        UNROLL
        for (int s = 0; s < CHUNK; s++) {
            if (s < count) {
                d_row += d_triangle[s] * values[s];
                gradients[s] += d_triangle[s] * row;
            }
        }
        return d_row;
    }
};

/* Leaves dq and dk in their panels, and gives the gradient of the logarithm of each token's decay since the
 * chunk began. */
template <int WIDTH, bool DELTA>
DEVICE void unfold_channel(float (&d_log_decay)[CHUNK], unfold_memory<WIDTH> &shared,
                           const linattn_call &call, const chunk_decay &decay) {
    const float to_middle = fast_exp2(decay.to_middle), to_end = fast_exp2(decay.to_end());
    const int channel = thread_index();
    float shrink[CHUNK];
    key_channel key;
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        shrink[t] = fast_exp2(decay.from_middle[t]);
        key.values[t] = __fdividef(widen(shared.key.at[t][channel]), shrink[t]);
        key.gradients[t] = to_end * widen(shared.d_key.at[t][channel]);
        const float factor = call.query_scale * shrink[t],
                    query = factor * widen(shared.query.at[t][channel]);
        const float d_query =
            key.add_row(shared.d_scores[t], t + 1, query, to_middle * widen(shared.d_query.at[t][channel]));
        shared.d_query.at[t][channel] = narrow(factor * d_query);
        d_log_decay[t] = query * d_query;
    }
    if (DELTA) {
        copy_wait<0>();
        block_barrier();
    }
    /* Last to first, because a token's key is finished once every later row has been added. */
    UNROLL
    for (int t = CHUNK - 1; t >= 0; t--) {
        float dk = __fdividef(key.gradients[t], shrink[t]);
        d_log_decay[t] -= key.values[t] * key.gradients[t];
        if (DELTA) {
            const float eraser = -widen(shared.key.at[t][channel]) * shrink[t];
            const float d_eraser = key.add_row(shared.d_overlaps[t], t, eraser,
                                               to_middle * widen(shared.d_eraser.at[t][channel]));
            d_log_decay[t] += eraser * d_eraser;
            dk -= shrink[t] * d_eraser;
        }
        shared.d_key.at[t][channel] = narrow(dk);
    }
}

/* g_t is in the decay of token t and of every later one, so dg_(t+1) is dg_t less token t's term. */
DEVICE void run_down(float (&terms)[CHUNK], float &running_dg) {
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        const float term = terms[t];
        terms[t] = running_dg;
        running_dg -= term;
    }
}

/* dg is proportional to its token's decay, so where g was raised to LEAST_G it is lowered by as much. */
DEVICE void undo_raising(float (&dg)[CHUNK], const linattn_call &call, const chunk &part) {
    const gate g = gate_from(call, part.first_token, part.head, thread_index());
    UNROLL
    for (int t = 0; t < CHUNK; t++)
        dg[t] *= fast_exp2(LOG2_E * fminf(g.stored(min(t, part.tokens - 1)) - LEAST_G, 0));
}

template <int WIDTH> DEVICE void sum_over_warp(unfold_memory<WIDTH> &shared, const float (&dg)[CHUNK]) {
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        const float sum = warp_sum(dg[t]);
        if (lane_index() == 0)
            shared.warp_dg[warp_index()][t] = sum;
    }
}

/* The gradients that have one value for each token. */
template <int WIDTH, bool DELTA>
DEVICE void write_scalars(const unfold_memory<WIDTH> &shared, const linattn_call &call, const chunk &part,
                          int token) {
    const size_t row = part.row + (size_t)(token * call.heads);
    if (DELTA) {
        /* dbeta is dU . R, and the diagonal of dV U' has a beta on each side of that. */
        const float beta = nonzero_beta_at(call, part, token);
        call.dbeta[row] = narrow(__fdividef(shared.d_overlaps[token][token], beta * beta));
    }
    if (call.decay == DECAY_PER_TOKEN) {
        float sum = 0;
        for (int warp = 0; warp < WIDTH / WARP; warp++)
            sum += shared.warp_dg[warp][token];
        call.dg[row] = narrow(sum);
    }
}

/* The next chunk's fetch may follow at once: each thread overwrites only the pieces that it has stored. */
template <int WIDTH, bool DELTA>
DEVICE void write_chunk(const unfold_memory<WIDTH> &shared, const linattn_call &call, const chunk &part) {
    store_panel<WIDTH>(call.dq + part.at, shared.d_query, part.stride, part.tokens, call.dim);
    store_panel<WIDTH>(call.dk + part.at, shared.d_key, part.stride, part.tokens, call.dim);
    if (call.decay == DECAY_PER_CHANNEL)
        store_panel<WIDTH>(call.dg + part.at, shared.dg, part.stride, part.tokens, call.dim);
    if (thread_index() < part.tokens)
        write_scalars<WIDTH, DELTA>(shared, call, part, thread_index());
}

template <int WIDTH, bool DELTA> __global__ void __launch_bounds__(WIDTH) unfold(linattn_call call) {
    /* These have no backward. Saying so frees the registers that their pointers would hold. */
    call.fused = false;
    call.lengths = nullptr;
    auto &shared = shared_memory<unfold_memory<WIDTH>>();
    const unsigned segments = (unsigned)segments_in(call), task = blockIdx.x / segments;
    const sequence within = sequence_at(call, (int)(task / (unsigned)call.heads));
    const int thread = thread_index(), head = (int)(task % (unsigned)call.heads);
    const int first = (int)(blockIdx.x % segments) * GPU_SEGMENT, count = chunks_in(within.tokens);
    const int end = first + GPU_SEGMENT < count ? first + GPU_SEGMENT : count;
    const bool in_padding = thread >= call.dim;

    float running_dg = call.dg && !in_padding ? call.chunked.anchors[(size_t)blockIdx.x * WIDTH + thread] : 0;
    for (int index = first; index < end; index++) {
        const chunk part = chunk_of(call, within, head, index);
        fetch_chunk<WIDTH, DELTA>(shared, call, part);
        const chunk_decay decay = decay_of(call, part, thread);
        copy_wait<0>();
        block_barrier();
        if (warp_index() == 0)
            store(shared.d_scores, multiply(shared.d_output, shared.update));
        if (DELTA && warp_index() == WIDTH / WARP - 1)
            store(shared.d_overlaps, multiply(shared.d_value, shared.update));
        block_barrier();
        if (DELTA) {
            fetch_rows<WIDTH>(shared.d_eraser, call.chunked.d_eraser, call, part);
            copy_commit();
        }

        float dg[CHUNK];
        unfold_channel<WIDTH, DELTA>(dg, shared, call, decay);
        run_down(dg, running_dg);
        if (call.dg)
            undo_raising(dg, call, part);
        if (call.decay == DECAY_PER_CHANNEL)
            write_channel(shared.dg, dg);
        else if (call.decay == DECAY_PER_TOKEN)
            sum_over_warp(shared, dg);
        block_barrier();
        write_chunk<WIDTH, DELTA>(shared, call, part);
    }
}

} // namespace

int linattn_unfold(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return with_width_and_rule(*call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        const size_t blocks = tasks_in(*call) * (size_t)segments_in(*call);
        const grid size = {blocks, WIDTH, sizeof(unfold_memory<WIDTH>)};
        return gpu_launch<unfold<WIDTH, decltype(delta)::value>>("unfold", size, stream, *call, err);
    });
}
