/* The recurrence of reference.h, token by token in fp32, with no tensor cores and no shared memory. It is
 * slow, and is here to be obviously right: if the chunked kernels fail on a new device and these pass,
 * suspect the tiles.
 *
 * A warp keeps one column, or one row, of the state across its lanes. As in the chunked form, the backward
 * runs each recurrence by columns and again by rows, and so stores no state. */
#include "linattn/gpu/inputs.cuh"

namespace {

/* The kernels ask for only one resident block, or the compiler would spill for the sake of more. */
constexpr int WARPS = 4, THREADS = WARPS * WARP;
static_assert(GPU_DIM_STEP % WARPS == 0, "a head's lines fill whole blocks");

DEVICE size_t global_warp() {
    return (size_t)blockIdx.x * WARPS + (size_t)warp_index();
}

/* D values across a warp's lanes. */
template <int WIDTH> struct spread {
    static constexpr int COUNT = WIDTH / WARP;
    float at[COUNT];

    static DEVICE int channel(int n) {
        return n * WARP + lane_index();
    }

    template <class Value> static DEVICE spread of(int dim, Value value_at) {
        spread made;
        UNROLL
        for (int n = 0; n < COUNT; n++)
            made.at[n] = channel(n) < dim ? value_at(channel(n)) : 0;
        return made;
    }

    static DEVICE spread read(int dim, const bf16 *row) {
        return of(dim, [&](int i) { return widen(row[i]); });
    }

    static DEVICE spread read(int dim, const float *row) {
        return of(dim, [&](int i) { return row[i]; });
    }

    DEVICE float dot(const spread &other) const {
        float sum = 0;
        UNROLL
        for (int n = 0; n < COUNT; n++)
            sum += at[n] * other.at[n];
        return warp_sum(sum);
    }

    DEVICE void add(float factor, const spread &other) {
        UNROLL
        for (int n = 0; n < COUNT; n++)
            at[n] += factor * other.at[n];
    }

    DEVICE void scale(float factor) {
        UNROLL
        for (int n = 0; n < COUNT; n++)
            at[n] *= factor;
    }

    DEVICE void normalise() {
        scale(rsqrtf(dot(*this) + (float)FUSED_EPSILON));
    }
};

/* The column or row of one head's state that this warp has. */
struct line {
    sequence within;
    int head, index;
};

DEVICE line own_line(const linattn_call &call) {
    const size_t task = global_warp() / (size_t)call.dim;
    return {sequence_at(call, (int)(task / (size_t)call.heads)), (int)(task % (size_t)call.heads),
            (int)(global_warp() % (size_t)call.dim)};
}

struct token {
    size_t start; /* of its row in a [B,T,H,D] tensor */
    size_t own;   /* the line's element of that row */
    float beta;
};

DEVICE token token_at(const linattn_call &call, const line &mine, int t) {
    const size_t row = row_of(call, mine.within.first_token + t, mine.head), start = row * (size_t)call.dim;
    return {start, start + (size_t)mine.index, call.delta ? beta_at(call, row) : 1};
}

DEVICE gate gate_of(const linattn_call &call, const line &mine, int channel) {
    return gate_from(call, mine.within.first_token, mine.head, channel);
}

DEVICE float decay_at(const gate &g, int t) {
    return expf(g.activated(g.stored(t)));
}

template <int WIDTH> struct column_gates {
    gate gates[spread<WIDTH>::COUNT];

    DEVICE column_gates(const linattn_call &call, const line &mine) {
        UNROLL
        for (int n = 0; n < spread<WIDTH>::COUNT; n++)
            gates[n] = gate_of(call, mine, spread<WIDTH>::channel(n));
    }

    DEVICE void decay(spread<WIDTH> &column, int t) const {
        UNROLL
        for (int n = 0; n < spread<WIDTH>::COUNT; n++)
            column.at[n] *= decay_at(gates[n], t);
    }
};

/* Writes o, and for a backward r, where u = beta r. */
template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 1) recurrent_outputs(const linattn_call call) {
    const line mine = own_line(call);
    const column_gates<WIDTH> gates(call, mine);
    spread<WIDTH> state = {};
    for (int t = 0; t < mine.within.tokens; t++) {
        const token now = token_at(call, mine, t);
        auto q = state.read(call.dim, call.q + now.start), k = state.read(call.dim, call.k + now.start);
        if (call.fused) {
            q.normalise();
            k.normalise();
        }
        gates.decay(state, t);
        const float residual = widen(call.v[now.own]) - (call.delta ? k.dot(state) : 0);
        state.add(now.beta * residual, k);
        const float output = call.query_scale * q.dot(state);
        if (lane_index() == 0) {
            call.o[now.own] = narrow(output);
            if (call.training)
                call.recurrent.residual[now.own] = residual;
        }
    }
}

/* Writes dv, and du, where dv = beta du. */
template <int WIDTH> __global__ void __launch_bounds__(THREADS, 1) recurrent_values(const linattn_call call) {
    const line mine = own_line(call);
    const column_gates<WIDTH> gates(call, mine);
    spread<WIDTH> d_state = {};
    for (int t = mine.within.tokens - 1; t >= 0; t--) {
        const token now = token_at(call, mine, t);
        const auto k = d_state.read(call.dim, call.k + now.start);
        d_state.add(call.query_scale * widen(call.d_o[now.own]), d_state.read(call.dim, call.q + now.start));
        const float d_update = k.dot(d_state);
        if (call.delta)
            d_state.add(-now.beta * d_update, k);
        gates.decay(d_state, t);
        if (lane_index() == 0) {
            call.dv[now.own] = narrow(now.beta * d_update);
            call.recurrent.d_update[now.own] = d_update;
        }
    }
}

/* Writes dq, and the terms of dk and dg that come from the state. What a token reads of its own update is
 * left out of dg, here and in the next kernel: the two would cancel, and under strong decay leave only
 * rounding. */
template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 1) recurrent_queries(const linattn_call call) {
    const line mine = own_line(call);
    const gate g = gate_of(call, mine, mine.index);
    spread<WIDTH> state = {};
    for (int t = 0; t < mine.within.tokens; t++) {
        const token now = token_at(call, mine, t);
        const float k = widen(call.k[now.own]);
        state.scale(decay_at(g, t));
        const float dk =
            call.delta ? -now.beta * state.dot(state.read(call.dim, call.recurrent.d_update + now.start)) : 0;
        const auto d_o = state.read(call.dim, call.d_o + now.start);
        const float earlier_dq = call.query_scale * state.dot(d_o);
        state.add(now.beta * k, state.read(call.dim, call.recurrent.residual + now.start));
        const float dq = call.query_scale * state.dot(d_o);
        if (lane_index() == 0) {
            call.dq[now.own] = narrow(dq);
            call.recurrent.d_key[now.own] = dk;
            call.recurrent.d_gate[now.own] = widen(call.q[now.own]) * earlier_dq + k * dk;
        }
    }
}

/* Finishes dk, and dg for each channel, which is a sum over this token and all later ones. */
template <int WIDTH> __global__ void __launch_bounds__(THREADS, 1) recurrent_keys(const linattn_call call) {
    const line mine = own_line(call);
    const gate g = gate_of(call, mine, mine.index);
    spread<WIDTH> d_state = {};
    float dg = 0;
    for (int t = mine.within.tokens - 1; t >= 0; t--) {
        const token now = token_at(call, mine, t);
        const float k = widen(call.k[now.own]);
        const auto residual = d_state.read(call.dim, call.recurrent.residual + now.start);
        const float later_dk = now.beta * d_state.dot(residual);
        d_state.add(call.query_scale * widen(call.q[now.own]), d_state.read(call.dim, call.d_o + now.start));
        const float dk = now.beta * d_state.dot(residual);
        if (call.delta)
            d_state.add(-now.beta * k, d_state.read(call.dim, call.recurrent.d_update + now.start));
        d_state.scale(decay_at(g, t));
        if (lane_index() == 0) {
            dg += call.recurrent.d_gate[now.own] - k * later_dk;
            call.recurrent.d_gate[now.own] = dg;
            call.dk[now.own] = narrow(call.recurrent.d_key[now.own] + dk);
            if (call.decay == DECAY_PER_CHANNEL)
                call.dg[now.own] = narrow(dg);
        }
    }
}

/* The gradients that are sums over channels. A warp takes one token of one head. */
template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 1) recurrent_scalars(const linattn_call call) {
    using values = spread<WIDTH>;
    const size_t row = global_warp(), start = row * (size_t)call.dim;
    if (row >= row_of(call, call.sequences * call.tokens, 0))
        return;
    const float dbeta = values::read(call.dim, call.recurrent.d_update + start)
                            .dot(values::read(call.dim, call.recurrent.residual + start));
    const float dg = values::read(call.dim, call.recurrent.d_gate + start).dot(values::of(call.dim, [](int) {
        return 1.0f;
    }));
    if (lane_index() == 0 && call.delta)
        call.dbeta[row] = narrow(dbeta);
    if (lane_index() == 0 && call.decay == DECAY_PER_TOKEN)
        call.dg[row] = narrow(dg);
}

grid warps_for_each_head(const linattn_call &call, int count) {
    return {((size_t)call.sequences * (size_t)call.heads * (size_t)count + WARPS - 1) / WARPS, THREADS, 0};
}

} // namespace

int linattn_recurrent_forward(const linattn_call *call, gpu_stream *stream, struct error *err) {
    const grid lines = warps_for_each_head(*call, call->dim);
    return with_width(*call, [&](auto width) {
        return gpu_launch<recurrent_outputs<decltype(width)::value>>("recurrent_outputs", lines, stream,
                                                                     *call, err);
    });
}

int linattn_recurrent_backward(const linattn_call *call, gpu_stream *stream, struct error *err) {
    const grid lines = warps_for_each_head(*call, call->dim),
               tokens = warps_for_each_head(*call, call->tokens);
    return with_width(*call, [&](auto width) {
        constexpr int WIDTH = decltype(width)::value;
        if (gpu_launch<recurrent_values<WIDTH>>("recurrent_values", lines, stream, *call, err) ||
            gpu_launch<recurrent_queries<WIDTH>>("recurrent_queries", lines, stream, *call, err) ||
            gpu_launch<recurrent_keys<WIDTH>>("recurrent_keys", lines, stream, *call, err))
            return -1;
        return gpu_launch<recurrent_scalars<WIDTH>>("recurrent_scalars", tokens, stream, *call, err);
    });
}
