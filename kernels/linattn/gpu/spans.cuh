/* With few heads, the tuned path cuts each sequence into spans, and sweeps them side by side. The recurrence
 * is linear, so a span takes the state S that enters it to T S + L, and going back takes G to T' G + L:
 *
 *     summarise   all spans at once   L, by a sweep from zero that writes no output; and T
 *     link        span by span        the state at each boundary, in fp32
 *
 * Then the sweeps start from those states. For the additive variants T is the product of the span's w. For
 * the delta rule it is a full matrix: what the same sweep makes of the identity when V is zero. Nothing is
 * left out, however fast the state decays.
 *
 * Boundary b follows span b. A state is stored as [value][key], and a full T as [entering key][leaving key].
 */
#ifndef KERNLAP_LINATTN_GPU_SPANS_CUH
#define KERNLAP_LINATTN_GPU_SPANS_CUH

#include "linattn/gpu/inputs.cuh"

/* Some of a sequence's chunks. The last spans of a short sequence have none. */
struct span {
    int first, count;
};

DEVICE span span_of(const linattn_call &call, const sequence &within, int index) {
    const int chunks = chunks_in(within.tokens), longest = (chunks + call.spans - 1) / call.spans;
    const int first = min(index * longest, chunks);
    return {first, min(longest, chunks - first)};
}

DEVICE size_t boundary_slot(const linattn_call &call, size_t task, int boundary) {
    return task * (size_t)(call.spans - 1) + (size_t)boundary;
}

/* S at a boundary, or going backwards G. */
template <int WIDTH, bool BACKWARDS>
DEVICE float *state_at(const linattn_call &call, size_t task, int boundary) {
    float *states = BACKWARDS ? call.split.d_states : call.split.states;
    return states + boundary_slot(call, task, boundary) * WIDTH * WIDTH;
}

/* T, which only the spans between the first and the last need. */
template <int WIDTH, bool DELTA>
DEVICE float *transition_of(const linattn_call &call, size_t task, int index) {
    return call.split.transitions + boundary_slot(call, task, index) * WIDTH * (DELTA ? WIDTH : 1);
}

#endif
