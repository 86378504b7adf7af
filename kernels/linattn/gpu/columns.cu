/* The two sweeps that solve the recurrence, in which columns of the state are independent. A warp holds its
 * 16 columns transposed: tile n has them as its rows, and the key channels from 16 n as its columns. So U, V
 * and their gradients are transposed too, wherever they are operands. */
#include "linattn/gpu/sweep.cuh"

namespace {

template <class Shape> struct column_stage {
    panel<Shape::WIDTH> query, carried_key;
    delta_panel<Shape, Shape::WIDTH> eraser;
    panel<CHUNK> scores;
    delta_panel<Shape, CHUNK> solver;
    panel<Shape::SLICE> incoming; /* the block's columns of V, or of dO */
    alignas(16) float whole_decay[Shape::WIDTH];
};

template <class Shape>
DEVICE void fetch_columns(column_stage<Shape> &to, const bf16 *incoming, const linattn_call &call,
                          const chunk &part, const strip &own) {
    constexpr int THREADS = Shape::THREADS;
    const auto &from = folded_of<Shape::WIDTH>(call, part);
    fetch_panel<THREADS>(to.query, from.query);
    fetch_panel<THREADS>(to.carried_key, from.carried_key);
    fetch_panel<THREADS>(to.scores, from.scores);
    if constexpr (Shape::DELTA) {
        fetch_panel<THREADS>(to.eraser, from.eraser);
        fetch_panel<THREADS>(to.solver, from.solver);
    }
    fetch_rows<THREADS>(to.incoming, incoming, call, part, own.slice);
    fetch_floats<THREADS>(to.whole_decay, from.whole_decay);
}

DEVICE void scale_columns(tile &values, const float *factors) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] *= factors[tile_column(e)];
}

/* 4 D^2 operations for each token and head, or 6 D^2 with the delta rule. */
template <class Shape> struct output_sweep {
    static constexpr bool BACKWARDS = false;
    using stage = column_stage<Shape>;

    static DEVICE void fetch(stage &to, const linattn_call &call, const chunk &part, const strip &own) {
        fetch_columns(to, call.v, call, part, own);
    }

    static DEVICE void step(tile (&state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const chunk &part, const strip &own) {
        operand update = load_transposed(in.incoming, own.in_slice);
        long_sum output = {}, residual = {{widen(update)}};
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            const operand rounded = narrow(state[n]);
            if constexpr (Shape::DELTA)
                residual.add(n, rounded, load(in.eraser, n * TILE));
            output.add(n, load(in.query, n * TILE), rounded);
            scale_columns(state[n], in.whole_decay + n * TILE);
        }
        if constexpr (Shape::DELTA) {
            const operand unsolved = narrow(residual.total()), solver = load(in.solver);
            update = narrow(multiply(unsolved, solver));
            if (call.training)
                store_strip(call.chunked.update, multiply(solver, unsolved), call, part, own);
        }
        output.add(0, load(in.scores), update);
        UNROLL
        for (int n = 0; n < Shape::TILES; n++)
            multiply_add(state[n], update, load_transposed(in.carried_key, n * TILE));
        store_strip(call.o, output.total(), call, part, own);
    }
};

/* The same amount of work. */
template <class Shape> struct value_sweep {
    static constexpr bool BACKWARDS = true;
    using stage = column_stage<Shape>;

    static DEVICE void fetch(stage &to, const linattn_call &call, const chunk &part, const strip &own) {
        fetch_columns(to, call.d_o, call, part, own);
    }

    /* The delta rule goes on to multiply dU, and so wants it transposed. Otherwise it is dV, and is stored.
     */
    static DEVICE void add_to_d_update(long_sum &sum, int n, const operand &by_token,
                                       const operand &by_column) {
        if (Shape::DELTA)
            sum.add(n, by_column, by_token);
        else
            sum.add(n, by_token, by_column);
    }

    static DEVICE void step(tile (&d_state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const chunk &part, const strip &own) {
        const operand d_output = load_transposed(in.incoming, own.in_slice);
        long_sum d_update = {};
        add_to_d_update(d_update, 1, load_transposed(in.scores), d_output);
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            add_to_d_update(d_update, n, load(in.carried_key, n * TILE), narrow(d_state[n]));
            scale_columns(d_state[n], in.whole_decay + n * TILE);
            multiply_add(d_state[n], d_output, load_transposed(in.query, n * TILE));
        }
        if constexpr (Shape::DELTA) {
            const operand unsolved = narrow(d_update.total()), solver = load_transposed(in.solver);
            const operand d_value = narrow(multiply(unsolved, solver));
            UNROLL
            for (int n = 0; n < Shape::TILES; n++)
                multiply_add(d_state[n], d_value, load_transposed(in.eraser, n * TILE));
            store_strip(call.dv, multiply(solver, unsolved), call, part, own);
        } else {
            store_strip(call.dv, d_update.total(), call, part, own);
        }
    }
};

} // namespace

int linattn_sweep_outputs(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<output_sweep>("output_sweep", *call, stream, err);
}

int linattn_sweep_values(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<value_sweep>("value_sweep", *call, stream, err);
}
