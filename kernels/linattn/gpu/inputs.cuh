/* How both implementations find their tokens and read the gates. */
#ifndef KERNLAP_LINATTN_GPU_INPUTS_CUH
#define KERNLAP_LINATTN_GPU_INPUTS_CUH

#include <float.h>
#include <math.h>

#include <type_traits>

#include "device/gpu/block.cuh"
#include "device/gpu/launch.cuh"
#include "linattn/gpu/call.h"

constexpr float LOG2_E = 1.44269504f;

DEVICE int chunks_in(int tokens) {
    return (tokens + GPU_CHUNK - 1) / GPU_CHUNK;
}

struct sequence {
    int first_token, tokens, first_chunk;
};

DEVICE sequence sequence_at(const linattn_call &call, int index) {
    if (!call.lengths)
        return {index * call.tokens, call.tokens, index * chunks_in(call.tokens)};
    return {call.starts[index].token, call.lengths[index], call.starts[index].chunk};
}

/* A task is one head of one sequence: sequence * heads + head. */
inline size_t tasks_in(const linattn_call &call) {
    return (size_t)call.sequences * (size_t)call.heads;
}

/* The index into a [B,T,H] tensor. Times D, it is the start of a row of a [B,T,H,D] one. */
DEVICE size_t row_of(const linattn_call &call, int token, int head) {
    return (size_t)token * (size_t)call.heads + (size_t)head;
}

DEVICE float logistic(float x) {
    return __fdividef(1, 1 + fast_exp2(-LOG2_E * x));
}

DEVICE float beta_at(const linattn_call &call, size_t row) {
    const float beta = widen(call.beta[row]);
    return call.fused ? logistic(beta) : beta;
}

/* One channel's g, in every variant. */
struct gate {
    const bf16 *first; /* at the first token; NULL if g is `constant` */
    int stride;
    float constant;
    bool raw;
    float rate, bias;

    DEVICE float stored(int token) const {
        return first ? widen(first[(size_t)token * (size_t)stride]) : constant;
    }

    DEVICE float activated(float value) const {
        return raw ? (float)FUSED_LOWEST_G * logistic(rate * (value + bias)) : value;
    }
};

/* A channel in the padding does not decay. */
DEVICE gate gate_from(const linattn_call &call, int token, int head, int channel) {
    gate found = {};
    if (channel >= call.dim)
        return found;
    const size_t row = row_of(call, token, head);
    if (call.decay == DECAY_PER_HEAD) {
        found.constant = log1pf(-exp2f(-5 - (float)head));
    } else if (call.decay == DECAY_PER_TOKEN) {
        found.first = call.g + row;
        found.stride = call.heads;
    } else if (call.decay == DECAY_PER_CHANNEL) {
        found.first = call.g + row * (size_t)call.dim + channel;
        found.stride = call.heads * call.dim;
    }
    if (call.fused) {
        found.raw = true;
        found.rate = fminf(expf(call.a_log[head]), FLT_MAX);
        found.bias = call.bias[head * call.dim + channel];
    }
    return found;
}

template <int VALUE> using constant = std::integral_constant<int, VALUE>;

/* These two turn a value of the call into a template's argument: `launch` gets it as a type. */
template <class Launch> int with_width(const linattn_call &call, Launch launch) {
    const int width = linattn_width(call.dim);
    return width == 64    ? launch(constant<64>())
           : width == 128 ? launch(constant<128>())
                          : launch(constant<256>());
}

template <class Launch> int with_width_and_rule(const linattn_call &call, Launch launch) {
    return with_width(call, [&](auto width) {
        return call.delta ? launch(width, std::true_type()) : launch(width, std::false_type());
    });
}

#endif
