/* Turns each span's own part of the state into the whole state at its boundary, in place; spans.cuh has the
 * algebra. A block takes a few value channels of one head, with a thread for each key channel. It keeps off
 * the tensor cores, whose rounding would build up from span to span. */
#include "linattn/gpu/spans.cuh"

namespace {

constexpr int VALUES = 16; /* in a block */

struct alignas(16) four_floats {
    float at[4];
};

template <int WIDTH> struct link_memory { alignas(16) float state[WIDTH][VALUES]; };

/* What four key channels, from `first` on, give to this thread's. */
template <int WIDTH, bool BACKWARDS> DEVICE four_floats weights_of(const float *transition, int first) {
    if constexpr (BACKWARDS) {
        return *(const four_floats *)(transition + thread_index() * WIDTH + first);
    } else {
        const float *column = transition + first * WIDTH + thread_index();
        return {{column[0], column[WIDTH], column[2 * WIDTH], column[3 * WIDTH]}};
    }
}

/* Multiplies by a full T, or by its transpose. */
template <int WIDTH, bool BACKWARDS> DEVICE void transform(float (&state)[VALUES], const float *transition) {
    auto &shared = shared_memory<link_memory<WIDTH>>();
    UNROLL
    for (int v = 0; v < VALUES; v++) {
        shared.state[thread_index()][v] = state[v];
        state[v] = 0;
    }
    block_barrier();
    for (int first = 0; first < WIDTH; first += 4) {
        const four_floats weights = weights_of<WIDTH, BACKWARDS>(transition, first);
        UNROLL
        for (int i = 0; i < 4; i++) {
            UNROLL
            for (int v = 0; v < VALUES; v++)
                state[v] += weights.at[i] * shared.state[first + i][v];
        }
    }
    block_barrier();
}

template <int WIDTH, bool BACKWARDS>
__global__ void __launch_bounds__(WIDTH) link_spans(const linattn_call call) {
    const size_t task = blockIdx.x / (WIDTH / VALUES);
    const int own = (int)(blockIdx.x % (WIDTH / VALUES)) * VALUES * WIDTH + thread_index();
    const int boundaries = call.spans - 1;
    float state[VALUES] = {};
    for (int step = 0; step < boundaries; step++) {
        const int boundary = BACKWARDS ? boundaries - 1 - step : step, crossed = boundary + BACKWARDS;
        if (step > 0 && call.delta) {
            transform<WIDTH, BACKWARDS>(state, transition_of<WIDTH, true>(call, task, crossed));
        } else if (step > 0) {
            const float decay = transition_of<WIDTH, false>(call, task, crossed)[thread_index()];
            UNROLL
            for (int v = 0; v < VALUES; v++)
                state[v] *= decay;
        }
        float *stored = state_at<WIDTH, BACKWARDS>(call, task, boundary) + own;
        UNROLL
        for (int v = 0; v < VALUES; v++)
            stored[v * WIDTH] = state[v] += stored[v * WIDTH];
    }
}

/* With one boundary, the one span before it gives the whole state. */
template <bool BACKWARDS> int launch_link(const linattn_call &call, gpu_stream *stream, struct error *err) {
    if (call.spans <= 2)
        return 0;
    return with_width(call, [&](auto width) {
        constexpr int WIDTH = decltype(width)::value;
        const grid size = {tasks_in(call) * (WIDTH / VALUES), WIDTH, sizeof(link_memory<WIDTH>)};
        return gpu_launch<link_spans<WIDTH, BACKWARDS>>("link", size, stream, call, err);
    });
}

} // namespace

int linattn_link_states(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_link<false>(*call, stream, err);
}

int linattn_link_gradients(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return launch_link<true>(*call, stream, err);
}
