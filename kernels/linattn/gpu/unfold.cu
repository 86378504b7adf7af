/* Adds the gradients' terms within each chunk to those that the sweeps found, and undoes the folding. One
 * block takes one segment of one head, with a thread for each channel.
 *
 * dA and dL come from the tensor cores. Their triangular products with Q, K and E stay in fp32, because dg is
 * a small difference of them. They are at most 32 multiply-adds for each element, beside up to 12 bf16 values
 * moved. */
#include "linattn/gpu/chunk.cuh"

namespace {

template <int WIDTH> struct unfold_memory {
    panel<WIDTH> update, d_output, d_value;
    float d_scores[CHUNK][CHUNK], d_overlaps[CHUNK][CHUNK]; /* dA and dL, not masked */
    float warp_dg[WIDTH / WARP][CHUNK];
};

template <int WIDTH, bool DELTA>
DEVICE void fetch_values(unfold_memory<WIDTH> &to, const linattn_call &call, const chunk &part) {
    fetch_rows<WIDTH>(to.update, DELTA ? call.chunked.update : call.v, call, part);
    fetch_rows<WIDTH>(to.d_output, call.d_o, call, part);
    if (DELTA)
        fetch_rows<WIDTH>(to.d_value, call.dv, call, part);
    copy_commit();
}

/* One channel of one chunk, in any [B,T,H,D] tensor. The padding reads as zero and is not written. */
struct channel_view {
    size_t first;
    int stride, tokens;

    DEVICE void read(float (&to)[CHUNK], const bf16 *tensor) const {
        UNROLL
        for (int t = 0; t < CHUNK; t++)
            to[t] = t < tokens ? widen((tensor + first)[t * stride]) : 0;
    }

    DEVICE void write(bf16 *tensor, const float (&from)[CHUNK]) const {
        UNROLL
        for (int t = 0; t < CHUNK; t++)
            if (t < tokens)
                (tensor + first)[t * stride] = narrow(from[t]);
    }
};

/* Takes a triangle's gradient back to both its factors: dA, with its diagonal, to Q and K, or dL to E and K.
 */
template <bool DIAGONAL>
DEVICE void add_triangle(const float (&d_triangle)[CHUNK][CHUNK], const float (&rows)[CHUNK],
                         float (&d_rows)[CHUNK], const float (&key)[CHUNK], float (&d_key)[CHUNK]) {
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        UNROLL
        for (int s = 0; s < t + DIAGONAL; s++) {
            d_rows[t] += d_triangle[t][s] * key[s];
            d_key[s] += d_triangle[t][s] * rows[t];
        }
    }
}

/* Writes dq and dk, and gives the gradient of the logarithm of each token's decay since the chunk began. */
template <int WIDTH, bool DELTA>
DEVICE void unfold_channel(float (&d_log_decay)[CHUNK], const unfold_memory<WIDTH> &shared,
                           const linattn_call &call, const channel_view &view, const chunk_decay &decay) {
    const float to_middle = fast_exp2(decay.to_middle), to_end = fast_exp2(decay.to_end());
    float shrink[CHUNK], key[CHUNK], d_key[CHUNK], rows[CHUNK], d_rows[CHUNK];
    view.read(key, call.k);
    view.read(d_key, call.chunked.d_carried_key);
    view.read(rows, call.q);
    view.read(d_rows, call.chunked.d_query);
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        shrink[t] = fast_exp2(decay.from_middle[t]);
        key[t] = __fdividef(key[t], shrink[t]);
        d_key[t] *= to_end;
        rows[t] *= call.query_scale * shrink[t];
        d_rows[t] *= to_middle;
    }
    add_triangle<true>(shared.d_scores, rows, d_rows, key, d_key);
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        d_log_decay[t] = rows[t] * d_rows[t];
        d_rows[t] *= call.query_scale * shrink[t];
    }
    view.write(call.dq, d_rows);

    if (DELTA) {
        view.read(d_rows, call.chunked.d_eraser);
        UNROLL
        for (int t = 0; t < CHUNK; t++) {
            rows[t] = -key[t] * shrink[t] * shrink[t];
            d_rows[t] *= to_middle;
        }
        add_triangle<false>(shared.d_overlaps, rows, d_rows, key, d_key);
    }
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        d_log_decay[t] += (DELTA ? rows[t] * d_rows[t] : 0) - key[t] * d_key[t];
        d_key[t] = __fdividef(d_key[t], shrink[t]) - (DELTA ? shrink[t] * d_rows[t] : 0);
    }
    view.write(call.dk, d_key);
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

template <int WIDTH>
DEVICE void write_summed_dg(unfold_memory<WIDTH> &shared, const float (&dg)[CHUNK], const linattn_call &call,
                            const chunk &part) {
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        const float sum = warp_sum(dg[t]);
        if (lane_index() == 0)
            shared.warp_dg[warp_index()][t] = sum;
    }
    block_barrier();
    const int token = thread_index();
    if (token < part.tokens) {
        float sum = 0;
        for (int warp = 0; warp < WIDTH / WARP; warp++)
            sum += shared.warp_dg[warp][token];
        call.dg[part.row + (size_t)(token * call.heads)] = narrow(sum);
    }
}

template <int WIDTH, bool DELTA> __global__ void __launch_bounds__(WIDTH) unfold(const linattn_call call) {
    auto &shared = shared_memory<unfold_memory<WIDTH>>();
    const unsigned segments = (unsigned)segments_in(call), task = blockIdx.x / segments;
    const sequence within = sequence_at(call, (int)(task / (unsigned)call.heads));
    const int thread = thread_index(), head = (int)(task % (unsigned)call.heads);
    const int first = (int)(blockIdx.x % segments) * GPU_SEGMENT, count = chunks_in(within.tokens);
    const int end = first + GPU_SEGMENT < count ? first + GPU_SEGMENT : count;
    const bool in_padding = thread >= call.dim;

    fetch_values<WIDTH, DELTA>(shared, call, chunk_of(call, within, head, first));
    float running_dg = call.dg && !in_padding ? call.chunked.anchors[(size_t)blockIdx.x * WIDTH + thread] : 0;
    for (int index = first; index < end; index++) {
        const chunk part = chunk_of(call, within, head, index);
        const chunk_decay decay = decay_of(call, part, thread);
        copy_wait<0>();
        block_barrier();
        if (warp_index() == 0)
            store(shared.d_scores, multiply(shared.d_output, shared.update));
        if (DELTA && warp_index() == WIDTH / WARP - 1)
            store(shared.d_overlaps, multiply(shared.d_value, shared.update));
        block_barrier();
        if (index + 1 < end)
            fetch_values<WIDTH, DELTA>(shared, call, chunk_of(call, within, head, index + 1));

        /* dbeta is dU . R, and the diagonal of dV U' has a beta on each side of that. */
        if (DELTA && thread < part.tokens) {
            const float beta = nonzero_beta_at(call, part, thread);
            call.dbeta[part.row + (size_t)(thread * call.heads)] =
                narrow(__fdividef(shared.d_overlaps[thread][thread], beta * beta));
        }
        const channel_view view = {part.at + (size_t)thread, part.stride, in_padding ? 0 : part.tokens};
        float dg[CHUNK];
        unfold_channel<WIDTH, DELTA>(dg, shared, call, view, decay);
        run_down(dg, running_dg);
        if (call.decay == DECAY_PER_CHANNEL)
            view.write(call.dg, dg);
        else if (call.decay == DECAY_PER_TOKEN)
            write_summed_dg(shared, dg, call, part);
    }
}

} // namespace

int linattn_unfold(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return with_width_and_rule(*call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        const size_t blocks = (size_t)call->sequences * (size_t)call->heads * (size_t)segments_in(*call);
        const grid size = {blocks, WIDTH, sizeof(unfold_memory<WIDTH>)};
        return gpu_launch<unfold<WIDTH, decltype(delta)::value>>("unfold", size, stream, *call, err);
    });
}
