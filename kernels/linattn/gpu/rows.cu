/* The two sweeps that sum along rows of the state. Once U and dV are known, its rows are independent too. A
 * warp holds 16 of them: tile n has the value channels from 16 n as its columns.
 *
 * dg is a running sum, whose rounding errors would grow with the sequence. So it starts afresh in each
 * segment from an anchor, the row sums of S * G, for which the first sweep leaves S to the second. */
#include "linattn/gpu/sweep.cuh"

namespace {

/* What both sweeps need. */
template <class Shape> struct row_stage {
    panel<Shape::WIDTH> update, d_output;
    delta_panel<Shape, Shape::WIDTH> d_value;
    alignas(16) decay_floats<Shape, Shape::SLICE> decay;
};

template <class Shape, class Copier>
DEVICE void fetch_shared_rows(Copier &copy, row_stage<Shape> &to, const linattn_call &call, const chunk &part,
                              const strip &own) {
    const auto &from = folded_of<Shape::WIDTH, Shape::SCALAR>(call, part);
    copy.rows(to.update, Shape::DELTA ? call.chunked.update : call.v, call, part);
    copy.rows(to.d_output, call.d_o, call, part);
    if constexpr (Shape::DELTA)
        copy.rows(to.d_value, call.dv, call, part);
    if constexpr (Shape::SCALAR)
        copy.floats(to.decay, from.factors);
    else
        copy.floats(to.decay, from.whole_decay + own.slice);
}

/* w, for each element of any of the warp's tiles. */
template <class Shape> DEVICE tile decay_by_row(const row_stage<Shape> &in, const strip &own) {
    tile spread;
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        spread.at[e] = in.decay[Shape::SCALAR ? WHOLE_DECAY : own.in_slice + tile_row(e)];
    return spread;
}

DEVICE void scale(tile &values, const tile &factors) {
    UNROLL
    for (int e = 0; e < TILE_ELEMENTS; e++)
        values.at[e] *= factors.at[e];
}

DEVICE bool needs_anchor(const linattn_call &call, const place &out) {
    return call.dg && out.index % GPU_SEGMENT == 0;
}

/* The warp's first row, among those of all segments' states. */
template <int WIDTH> DEVICE size_t anchor_row(const linattn_call &call, const place &out, const strip &own) {
    return (own.task * (size_t)segments_in(call) + (size_t)(out.index / GPU_SEGMENT)) * WIDTH + own.first();
}

/* Only the same lane reads it back, so a tile is kept as it lies in the registers. */
template <int WIDTH> DEVICE operand &checkpoint_tile(const linattn_call &call, size_t row, int n) {
    return ((operand *)((bf16 *)call.chunked.checkpoints + row * WIDTH))[n * WARP + lane_index()];
}

/* 4 D^2 operations for each token and head, or 6 D^2 with the delta rule. */
template <class Shape> struct query_sweep {
    static constexpr int WIDTH = Shape::WIDTH;
    static constexpr bool BACKWARDS = false, BY_ROWS = true;

    struct stage {
        row_stage<Shape> rows;
        panel<Shape::SLICE> carried_key;
    };

    template <class Copier>
    static DEVICE void fetch(Copier copy, stage &to, const linattn_call &call, const chunk &part,
                             const strip &own) {
        fetch_shared_rows(copy, to.rows, call, part, own);
        if constexpr (Shape::SCALAR)
            copy.rows(to.carried_key, call.k, call, part, own.slice);
        else
            copy.matrix(to.carried_key, folded_of<WIDTH, false>(call, part).carried_key + own.slice, WIDTH);
    }

    static DEVICE void step(tile (&state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const place &out, const strip &own) {
        if (needs_anchor(call, out)) {
            UNROLL
            for (int n = 0; n < Shape::TILES; n++)
                checkpoint_tile<WIDTH>(call, anchor_row<WIDTH>(call, out, own), n) = narrow(state[n]);
        }
        const operand carried_key =
            with_factors<Shape>(load_transposed(in.carried_key, own.in_slice), in.rows.decay, TO_CARRIED_KEY);
        const tile decay = decay_by_row(in.rows, own);
        long_sum d_query = {}, d_eraser = {};
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            const operand rounded = narrow(state[n]);
            d_query.add(n, load(in.rows.d_output, n * TILE), rounded);
            if constexpr (Shape::DELTA)
                d_eraser.add(n, load(in.rows.d_value, n * TILE), rounded);
            scale(state[n], decay);
            multiply_add(state[n], carried_key, load_transposed(in.rows.update, n * TILE));
        }
        store_strip(call.chunked.d_query, d_query.total(), out);
        if (Shape::DELTA)
            store_strip(call.chunked.d_eraser, d_eraser.total(), out);
    }
};

/* The same amount of work. */
template <class Shape> struct key_sweep {
    static constexpr int WIDTH = Shape::WIDTH;
    static constexpr bool BACKWARDS = true, BY_ROWS = true;

    struct stage {
        row_stage<Shape> rows;
        panel<Shape::SLICE> query;
        delta_panel<Shape, Shape::SLICE> eraser;
    };

    template <class Copier>
    static DEVICE void fetch(Copier copy, stage &to, const linattn_call &call, const chunk &part,
                             const strip &own) {
        fetch_shared_rows(copy, to.rows, call, part, own);
        if constexpr (Shape::SCALAR) {
            copy.rows(to.query, call.q, call, part, own.slice);
            if constexpr (Shape::DELTA)
                copy.rows(to.eraser, call.k, call, part, own.slice);
        } else {
            const auto &from = folded_of<WIDTH, false>(call, part);
            copy.matrix(to.query, from.query + own.slice, WIDTH);
            if constexpr (Shape::DELTA)
                copy.matrix(to.eraser, from.eraser + own.slice, WIDTH);
        }
    }

    static DEVICE void write_anchors(const tile (&d_state)[Shape::TILES], const linattn_call &call,
                                     size_t row) {
        long_sum products = {};
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            const operand state = checkpoint_tile<WIDTH>(call, row, n);
            products.add(n, narrow(d_state[n]), state);
        }
        store_diagonal(call.chunked.anchors + row, products.total());
    }

    static DEVICE void step(tile (&d_state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const place &out, const strip &own) {
        const operand query =
            with_factors<Shape>(load_transposed(in.query, own.in_slice), in.rows.decay, TO_QUERY);
        operand eraser = {};
        if constexpr (Shape::DELTA)
            eraser = with_factors<Shape>(load_transposed(in.eraser, own.in_slice), in.rows.decay, TO_ERASER);
        const tile decay = decay_by_row(in.rows, own);
        long_sum d_carried_key = {};
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            d_carried_key.add(n, load(in.rows.update, n * TILE), narrow(d_state[n]));
            scale(d_state[n], decay);
            multiply_add(d_state[n], query, load_transposed(in.rows.d_output, n * TILE));
            if constexpr (Shape::DELTA)
                multiply_add(d_state[n], eraser, load_transposed(in.rows.d_value, n * TILE));
        }
        store_strip(call.chunked.d_carried_key, d_carried_key.total(), out);
        if (needs_anchor(call, out))
            write_anchors(d_state, call, anchor_row<WIDTH>(call, out, own));
    }
};

} // namespace

int linattn_sweep_queries(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<query_sweep>("query_sweep", *call, stream, err);
}

int linattn_sweep_keys(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<key_sweep>("key_sweep", *call, stream, err);
}
