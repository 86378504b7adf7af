/* All that a chunk needs but does not owe to the state. One block takes one chunk of one head, with a thread
 * for each channel. For each token and head it reads 2 or 3 rows of D values, and writes 2 or 3. Where
 * the decay is a scalar, the tuned path reads 2 and writes none. */
#include "linattn/gpu/chunk.cuh"

namespace {

template <int WIDTH> struct fold_memory {
    panel<WIDTH> query, key, eraser; /* q and k, and then Q, K and E with the decay from the chunk's middle */
    float overlaps[CHUNK][CHUNK];    /* L */
    float beta[CHUNK];
    float query_squares[CHUNK], key_squares[CHUNK];
};

template <int WIDTH> struct scalar_fold_memory {
    panel<WIDTH> query, key;
    float overlaps[CHUNK][CHUNK];
    float beta[CHUNK];
    chunk_decay decay;
};

DEVICE int sequence_with_chunk(const linattn_call &call, int chunk_index) {
    if (!call.lengths)
        return chunk_index / chunks_in(call.tokens);
    int low = 0, high = call.sequences;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        if (call.starts[middle].chunk <= chunk_index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

DEVICE chunk chunk_of_block(const linattn_call &call) {
    const int chunk_index = (int)(blockIdx.x / (unsigned)call.heads);
    const sequence within = sequence_at(call, sequence_with_chunk(call, chunk_index));
    return chunk_of(call, within, (int)(blockIdx.x % (unsigned)call.heads), chunk_index - within.first_chunk);
}

template <int WIDTH, bool DELTA>
DEVICE void fold_channel(const linattn_call &call, fold_memory<WIDTH> &shared, folded<WIDTH> &out,
                         const chunk_decay &decay, int channel) {
    const float to_middle = fast_exp2(decay.to_middle), to_end = fast_exp2(decay.to_end());
    out.whole_decay[channel] = fast_exp2(decay.to_middle + decay.to_end());
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        float q = call.query_scale * widen(shared.query.at[t][channel]), k = widen(shared.key.at[t][channel]);
        if (DELTA && call.fused) {
            q *= rsqrtf(shared.query_squares[t] + (float)FUSED_EPSILON);
            k *= rsqrtf(shared.key_squares[t] + (float)FUSED_EPSILON);
        }
        const float shrink = fast_exp2(decay.from_middle[t]), grow = fast_exp2(-decay.from_middle[t]);
        shared.query.at[t][channel] = narrow(q * shrink);
        shared.key.at[t][channel] = narrow(k * grow);
        out.query[t * WIDTH + channel] = narrow(q * shrink * to_middle);
        out.carried_key[t * WIDTH + channel] = narrow(k * grow * to_end);
        if (DELTA) {
            shared.eraser.at[t][channel] = narrow(-k * shrink);
            out.eraser[t * WIDTH + channel] = narrow(-k * shrink * to_middle);
        }
    }
}

/* Above the diagonal the factors multiply instead of cancelling, and may have overflowed. */
DEVICE tile lower_triangle(tile values) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] = tile_column(e) <= tile_row(e) ? values.at[e] : 0;
    return values;
}

/* One column of M, by substitution in fp32. */
template <class Memory> DEVICE void solve_column(const Memory &shared, bf16 *solver, int column) {
    float solved[CHUNK];
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        float sum = t == column ? 1 : 0;
        UNROLL
        for (int s = 0; s < t; s++)
            sum += shared.overlaps[t][s] * solved[s];
        solved[t] = shared.beta[t] * sum;
        solver[t * CHUNK + column] = narrow(solved[t]);
    }
}

template <int WIDTH, bool DELTA> __global__ void __launch_bounds__(WIDTH) fold(const linattn_call call) {
    auto &shared = shared_memory<fold_memory<WIDTH>>();
    const int thread = thread_index();
    const bool first_warp = warp_index() == 0, last_warp = warp_index() == WIDTH / WARP - 1;
    const chunk part = chunk_of_block(call);
    folded<WIDTH> &out = folded_of<WIDTH, false>(call, part);

    fetch_rows<WIDTH>(shared.query, call.q, call, part);
    fetch_rows<WIDTH>(shared.key, call.k, call, part);
    copy_commit();
    const chunk_decay decay = decay_of(call, part, thread);
    if (DELTA && thread < CHUNK)
        shared.beta[thread] = nonzero_beta_at(call, part, thread);
    copy_wait<0>();
    block_barrier();

    if (DELTA && call.fused) {
        if (first_warp)
            store_diagonal(shared.query_squares, multiply(shared.query, shared.query));
        if (last_warp)
            store_diagonal(shared.key_squares, multiply(shared.key, shared.key));
        block_barrier();
    }
    fold_channel<WIDTH, DELTA>(call, shared, out, decay, thread);
    block_barrier();

    if (last_warp)
        store(out.scores, lower_triangle(multiply(shared.query, shared.key)));
    if (DELTA) {
        if (first_warp)
            store(shared.overlaps, multiply(shared.eraser, shared.key));
        block_barrier();
        if (thread < CHUNK)
            solve_column(shared, out.solver, thread);
    }
}

DEVICE void write_factors(float *factors, const linattn_call &call, const chunk_decay &decay, int token) {
    const float since_start = fast_exp2(decay.to_middle + decay.from_middle[token]);
    factors[TO_QUERY + token] = call.query_scale * since_start;
    factors[TO_CARRIED_KEY + token] = fast_exp2(decay.to_end() - decay.from_middle[token]);
    factors[TO_ERASER + token] = -since_start;
    factors[WHOLE_DECAY + token] = fast_exp2(decay.to_middle + decay.to_end());
}

/* Multiplies the product of each two tokens by `scale`, and by the decay from the one to the other. */
DEVICE tile decayed(tile products, const chunk_decay &decay, float scale) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        products.at[e] *=
            scale * fast_exp2(decay.from_middle[tile_row(e)] - decay.from_middle[tile_column(e)]);
    return lower_triangle(products);
}

template <int WIDTH, bool DELTA>
__global__ void __launch_bounds__(WIDTH) scalar_fold(const linattn_call call) {
    auto &shared = shared_memory<scalar_fold_memory<WIDTH>>();
    const int thread = thread_index();
    const chunk part = chunk_of_block(call);
    scalar_folded &out = folded_of<WIDTH, true>(call, part);

    fetch_rows<WIDTH>(shared.query, call.q, call, part);
    fetch_rows<WIDTH>(shared.key, call.k, call, part);
    copy_commit();
    if (thread == WIDTH - 1)
        shared.decay = decay_of(call, part, 0);
    if (DELTA && thread < CHUNK)
        shared.beta[thread] = nonzero_beta_at(call, part, thread);
    copy_wait<0>();
    block_barrier();

    if (thread < CHUNK)
        write_factors(out.factors, call, shared.decay, thread);
    if (warp_index() == WIDTH / WARP - 1)
        store(out.scores, decayed(multiply(shared.query, shared.key), shared.decay, call.query_scale));
    if (DELTA) {
        if (warp_index() == 0)
            store(shared.overlaps, decayed(multiply(shared.key, shared.key), shared.decay, -1));
        block_barrier();
        if (thread < CHUNK)
            solve_column(shared, out.solver, thread);
    }
}

} // namespace

int linattn_fold(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return with_width_and_rule(*call, [&](auto width, auto delta) {
        constexpr int WIDTH = decltype(width)::value;
        constexpr bool DELTA = decltype(delta)::value;
        const size_t blocks = (size_t)call->chunks * (size_t)call->heads;
        if (call->scalar)
            return gpu_launch<scalar_fold<WIDTH, DELTA>>(
                "scalar_fold", {blocks, WIDTH, sizeof(scalar_fold_memory<WIDTH>)}, stream, *call, err);
        return gpu_launch<fold<WIDTH, DELTA>>("fold", {blocks, WIDTH, sizeof(fold_memory<WIDTH>)}, stream,
                                              *call, err);
    });
}
