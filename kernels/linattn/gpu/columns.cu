/* The two sweeps that solve the recurrence, in which columns of the state are independent. A warp holds its
 * 16 columns transposed: tile n has them as its rows, and the key channels from 16 n as its columns. So U, V
 * and their gradients are transposed too, wherever they are operands.
 *
 * With SUMMARY a sweep only carries the state, to summarise a span as spans.cuh describes. */
#include "linattn/gpu/sweep.cuh"

namespace {

template <class Shape> struct column_stage {
    panel<Shape::WIDTH> query, carried_key; /* q and k themselves, if the decay is a scalar */
    delta_panel<Shape, Shape::SCALAR ? 0 : Shape::WIDTH> folded_eraser;
    panel<CHUNK> scores;
    delta_panel<Shape, CHUNK> solver;
    panel<Shape::SLICE> incoming; /* the block's columns of V, or of dO */
    alignas(16) decay_floats<Shape, Shape::WIDTH> decay;

    DEVICE const panel<Shape::WIDTH> &eraser() const {
        if constexpr (Shape::SCALAR)
            return carried_key;
        else
            return folded_eraser;
    }

    DEVICE float whole_decay(int channel) const {
        return decay[Shape::SCALAR ? WHOLE_DECAY : channel];
    }

    DEVICE tile decayed(const tile &state, int n) const {
        return Shape::SCALAR ? scale_all(state, decay[WHOLE_DECAY]) : scale_columns(state, decay + n * TILE);
    }
};

/* A summary may do without the queries, or without the keys. A takes both. */
template <bool QUERIES, bool KEYS, class Shape, class Copier>
DEVICE void fetch_columns(Copier &copy, column_stage<Shape> &to, const bf16 *incoming,
                          const linattn_call &call, const chunk &part, const strip &own) {
    const auto &from = folded_of<Shape::WIDTH, Shape::SCALAR>(call, part);
    if constexpr (Shape::SCALAR) {
        if (QUERIES)
            copy.rows(to.query, call.q, call, part);
        if (KEYS)
            copy.rows(to.carried_key, call.k, call, part);
        copy.floats(to.decay, from.factors);
    } else {
        if (QUERIES)
            copy.matrix(to.query, from.query);
        if (KEYS)
            copy.matrix(to.carried_key, from.carried_key);
        if constexpr (Shape::DELTA)
            copy.matrix(to.folded_eraser, from.eraser);
        copy.floats(to.decay, from.whole_decay);
    }
    if (QUERIES && KEYS)
        copy.matrix(to.scores, from.scores);
    if constexpr (Shape::DELTA)
        copy.matrix(to.solver, from.solver);
    copy.rows(to.incoming, incoming, call, part, own.slice);
}

/* 4 D^2 operations for each token and head, or 6 D^2 with the delta rule. */
template <class Shape, bool SUMMARY> struct forward_columns {
    static constexpr bool BACKWARDS = false, BY_ROWS = false;
    using stage = column_stage<Shape>;

    template <class Copier>
    static DEVICE void fetch(Copier copy, stage &to, const linattn_call &call, const chunk &part,
                             const strip &own) {
        fetch_columns<!SUMMARY, true>(copy, to, call.v, call, part, own);
    }

    static DEVICE void step(tile (&state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const place &out, const strip &own) {
        operand update = load_transposed(in.incoming, own.in_slice);
        long_sum output = {}, residual = {};
        if (!Shape::SCALAR)
            residual.parts[0] = widen(update);
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            const operand rounded = narrow(state[n]);
            if constexpr (Shape::DELTA)
                residual.add(n, rounded, load_as_b(in.eraser(), n * TILE));
            if (!SUMMARY)
                output.add(n, load(in.query, n * TILE), rounded);
            state[n] = in.decayed(state[n], n);
        }
        if constexpr (Shape::DELTA) {
            if (Shape::SCALAR)
                residual = {{scale_columns(residual.total(), in.decay + TO_ERASER), widen(update)}};
            const operand unsolved = narrow(residual.total()), solver = load(in.solver);
            update = narrow(multiply(unsolved, solver));
            if (!SUMMARY && call.training)
                store_strip(call.chunked.update, multiply(solver, unsolved), out);
        }
        if (Shape::SCALAR)
            output.parts[0] = scale_rows(output.total(), in.decay + TO_QUERY);
        if (!SUMMARY)
            output.add(0, load(in.scores), update);
        const operand carried = with_factors<Shape>(update, in.decay, TO_CARRIED_KEY);
        UNROLL
        for (int n = 0; n < Shape::TILES; n++)
            multiply_add(state[n], carried, load_transposed(in.carried_key, n * TILE));
        if (!SUMMARY)
            store_strip(call.o, Shape::SCALAR ? output.parts[0] : output.total(), out);
    }
};

/* The same amount of work. */
template <class Shape, bool SUMMARY> struct backward_columns {
    static constexpr bool BACKWARDS = true, BY_ROWS = false;
    static constexpr bool NEEDS_D_UPDATE = Shape::DELTA || !SUMMARY;
    using stage = column_stage<Shape>;

    template <class Copier>
    static DEVICE void fetch(Copier copy, stage &to, const linattn_call &call, const chunk &part,
                             const strip &own) {
        fetch_columns<true, NEEDS_D_UPDATE>(copy, to, call.d_o, call, part, own);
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

    /* A scalar decay's factors belong to the product with k alone, so A' dO is added after them. */
    static DEVICE tile finish_d_update(long_sum sum, const stage &in, const operand &d_output) {
        if (!Shape::SCALAR)
            return sum.total();
        const float *factors = in.decay + TO_CARRIED_KEY;
        sum.parts[0] = Shape::DELTA ? scale_columns(sum.total(), factors) : scale_rows(sum.total(), factors);
        add_to_d_update(sum, 0, load_transposed(in.scores), d_output);
        return sum.parts[0];
    }

    static DEVICE void step(tile (&d_state)[Shape::TILES], const stage &in, const linattn_call &call,
                            const place &out, const strip &own) {
        const operand d_output = load_transposed(in.incoming, own.in_slice);
        const operand for_query = with_factors<Shape>(d_output, in.decay, TO_QUERY);
        long_sum d_update = {};
        if (NEEDS_D_UPDATE && !Shape::SCALAR)
            add_to_d_update(d_update, 1, load_transposed(in.scores), d_output);
        UNROLL
        for (int n = 0; n < Shape::TILES; n++) {
            if (NEEDS_D_UPDATE)
                add_to_d_update(d_update, n,
                                Shape::DELTA ? load_as_b(in.carried_key, n * TILE)
                                             : load(in.carried_key, n * TILE),
                                narrow(d_state[n]));
            d_state[n] = in.decayed(d_state[n], n);
            multiply_add(d_state[n], for_query, load_transposed(in.query, n * TILE));
        }
        if constexpr (Shape::DELTA) {
            const operand unsolved = narrow(finish_d_update(d_update, in, d_output)),
                          solver = load_transposed(in.solver);
            const tile d_value = multiply(unsolved, solver);
            const operand for_eraser =
                narrow(Shape::SCALAR ? scale_columns(d_value, in.decay + TO_ERASER) : d_value);
            UNROLL
            for (int n = 0; n < Shape::TILES; n++)
                multiply_add(d_state[n], for_eraser, load_transposed(in.eraser(), n * TILE));
            if (!SUMMARY)
                store_strip(call.dv, multiply(solver, unsolved), out);
        } else if (!SUMMARY) {
            store_strip(call.dv, finish_d_update(d_update, in, d_output), out);
        }
    }
};

template <class Shape> using output_sweep = forward_columns<Shape, false>;
template <class Shape> using value_sweep = backward_columns<Shape, false>;

/* The additive variants' T, shared out among a block's threads. */
template <class Shape> struct span_decay {
    static constexpr int PER_THREAD = (Shape::WIDTH + Shape::THREADS - 1) / Shape::THREADS;
    float products[PER_THREAD];

    DEVICE span_decay() {
        UNROLL
        for (int i = 0; i < PER_THREAD; i++)
            products[i] = 1;
    }

    DEVICE void include(const column_stage<Shape> &in) {
        UNROLL
        for (int i = 0; i < PER_THREAD; i++)
            products[i] *= in.whole_decay((i * Shape::THREADS + thread_index()) % Shape::WIDTH);
    }

    DEVICE void store(float *to) const {
        UNROLL
        for (int i = 0; i < PER_THREAD; i++)
            if (i * Shape::THREADS + thread_index() < Shape::WIDTH)
                to[i * Shape::THREADS + thread_index()] = products[i];
    }
};

/* A summary covers the padding too, so that all of a stored state is defined. The delta rule's T is as many
 * columns again. They lie beyond D, where V is fetched as zeros. */
template <class Shape, class Sweep>
constexpr unsigned SUMMARY_SLICES = Shape::WIDTH / Shape::SLICE *(Shape::DELTA && !Sweep::BACKWARDS ? 2 : 1);

template <class Shape, class Sweep>
__global__ void __launch_bounds__(Shape::THREADS, 1) summarise(const linattn_call call) {
    constexpr int WIDTH = Shape::WIDTH;
    constexpr unsigned SLICES = SUMMARY_SLICES<Shape, Sweep>;
    const unsigned group = blockIdx.x / SLICES, boundaries = (unsigned)call.spans - 1;
    const strip own = {group / boundaries, (int)(blockIdx.x % SLICES) * Shape::SLICE, warp_index() * TILE};
    const int boundary = (int)(group % boundaries), first = own.first() % WIDTH;
    const bool of_transition = own.slice >= WIDTH;
    if (of_transition && boundary == 0)
        return;

    tile state[Shape::TILES];
    UNROLL
    for (int n = 0; n < Shape::TILES; n++) {
        UNROLL
        for (int e = 0; e < TILE_ELEMENTS; e++)
            state[n].at[e] = of_transition && first + tile_row(e) == n * TILE + tile_column(e) ? 1 : 0;
    }
    span_decay<Shape> decay;
    walk_span<Shape, Sweep>(call, own, boundary + Sweep::BACKWARDS, [&](const auto &in, const place &out) {
        Sweep::step(state, in, call, out, own);
        decay.include(in);
    });

    if (!Shape::DELTA && !Sweep::BACKWARDS && own.slice == 0)
        decay.store(transition_of<WIDTH, false>(call, own.task, boundary));
    float *stored = of_transition ? transition_of<WIDTH, true>(call, own.task, boundary)
                                  : state_at<WIDTH, Sweep::BACKWARDS>(call, own.task, boundary);
    UNROLL
    for (int n = 0; n < Shape::TILES; n++) {
        UNROLL
        for (int e = 0; e < TILE_ELEMENTS; e++)
            stored[index_in_state<WIDTH, Sweep::BY_ROWS>(first, n, e)] = state[n].at[e];
    }
}

template <template <class, bool> class Columns>
int launch_summaries(const linattn_call &call, gpu_stream *stream, struct error *err) {
    if (call.spans == 1)
        return 0;
    return with_tuned_shape(call, [&](auto shape) {
        using Shape = decltype(shape);
        using Sweep = Columns<Shape, true>;
        const size_t blocks = tasks_in(call) * (size_t)(call.spans - 1) * SUMMARY_SLICES<Shape, Sweep>;
        const grid size = {blocks, Shape::THREADS, sizeof(pipeline<Sweep>)};
        return gpu_launch<summarise<Shape, Sweep>>("summarise", size, stream, call, err);
    });
}

} // namespace

int linattn_sweep_outputs(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<output_sweep>("output_sweep", *call, stream, err);
}

int linattn_sweep_values(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_sweep<value_sweep>("value_sweep", *call, stream, err);
}

int linattn_summarise_states(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_summaries<forward_columns>(*call, stream, err);
}

int linattn_summarise_gradients(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_summaries<backward_columns>(*call, stream, err);
}
