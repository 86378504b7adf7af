/* The running product of a chunk's decays, and with it the chunk's length.
 *
 * Keys are divided by that product, which strong decay would take out of fp32's range. So a chunk ends before
 * the token that would cross the limit, at worst after one token, where the chunked form is the plain
 * recurrence. One token's decay is raised to the limit if it is below it, which leaves far less of the old
 * state than fp32 resolves. Strong decay thus costs time, and needs no second kernel. */
#ifndef KERNLAP_LINATTN_CPU_DECAY_H
#define KERNLAP_LINATTN_CPU_DECAY_H

#include "linattn/cpu/sweep.h"

/* The decay from a chunk's start to one of its tokens, and its inverse. */
struct token_decay {
    bool per_channel;
    const float *decays, *growths;
    vector decay, growth; /* if they are the same for every channel */
};

SIMD_INLINE struct token_decay decay_of_token(const struct chunk *chunk, size_t token, bool per_channel) {
    if (per_channel)
        return (struct token_decay){true, .decays = row_of(&chunk->decay, token),
                                    .growths = row_of(&chunk->growth, token)};
    return (struct token_decay){false, .decay = splat(chunk->token_decay[token]),
                                .growth = splat(chunk->token_growth[token])};
}

SIMD_INLINE vector decay_at(struct token_decay token, size_t channel) {
    return token.per_channel ? load(token.decays + channel) : token.decay;
}

SIMD_INLINE vector growth_at(struct token_decay token, size_t channel) {
    return token.per_channel ? load(token.growths + channel) : token.growth;
}

SIMD_FUNCTION void decay_by_token(const struct sweep *sweep, struct chunk *chunk) {
    const float least_decay = sweep->least_decay;
    float steps[CHUNK], product = 1;
    read_scalars(sweep->head, chunk, steps, sweep->head->g);
    for (size_t t = 0; t < CHUNK; t += LANES)
        store(steps + t, larger(exponential(load(steps + t)), splat(least_decay)));
    for (size_t t = 0; t < CHUNK; t++) {
        bool too_strong = product * steps[t] < least_decay;
        if (t > 0 && t < chunk->length && too_strong)
            chunk->length = t;
        product *= t < chunk->length ? steps[t] : 1;
        chunk->token_decay[t] = product;
    }
}

SIMD_FUNCTION void activate_raw_gates(const struct sweep *sweep, struct matrix g, struct matrix raw) {
    const float *bias = sweep->work.bias, rate = sweep->gate_rate;
    for (size_t t = 0; t < CHUNK; t++) {
        const float *from = row_of(&raw, t);
        for (size_t i = 0; i < g.columns; i += LANES)
            store(row_of(&g, t) + i,
                  (float)FUSED_LOWEST_G * logistic(rate * (load(from + i) + load(bias + i))));
    }
}

SIMD_FUNCTION void decay_by_channel(const struct sweep *sweep, struct chunk *chunk) {
    const float least_decay = sweep->least_decay;
    const struct matrix decay = chunk->decay, growth = chunk->growth;
    struct matrix g = view_rows(sweep->head, chunk, decay, sweep->head->g);
    if (sweep->head->variant->fused) {
        activate_raw_gates(sweep, decay, g);
        g = decay;
    }
    /* An exponential is a long chain of steps. In a loop of their own, more of them are under way at once. */
    for (size_t t = 0; t < chunk->length; t++)
        for (size_t i = 0; i < decay.columns; i += LANES)
            store(row_of(&decay, t) + i, exponential(load(row_of(&g, t) + i)));
    for (size_t t = 0; t < chunk->length; t++) {
        float *row = row_of(&decay, t);
        vector least_product = splat(1);
        for (size_t i = 0; i < decay.columns; i += LANES) {
            vector step = larger(load(row + i), splat(least_decay));
            vector product = t > 0 ? step * load(row - decay.pitch + i) : step;
            store(row + i, product);
            store(row_of(&growth, t) + i, 1.0f / product);
            least_product = smaller(least_product, product);
        }
        if (t > 0 && any_below(least_product, least_decay))
            chunk->length = t;
    }
}

/* Fills in the decays of a chunk whose `first` and `length` are set, and may shorten it. */
SIMD_FUNCTION void decay_prepare(const struct sweep *sweep, struct chunk *chunk) {
    enum decay_kind kind = sweep->head->variant->decay;
    chunk->per_channel = kind == DECAY_PER_CHANNEL;
    if (kind == DECAY_PER_CHANNEL)
        decay_by_channel(sweep, chunk);
    else if (kind == DECAY_PER_TOKEN)
        decay_by_token(sweep, chunk);
    else
        memcpy(chunk->token_decay, sweep->constant_decay, sizeof chunk->token_decay);
    for (size_t t = 0; t < CHUNK && !chunk->per_channel; t += LANES)
        store(chunk->token_growth + t, 1.0f / load(chunk->token_decay + t));
    const struct token_decay last = decay_of_token(chunk, chunk->length - 1, chunk->per_channel);
    for (size_t i = 0; i < sweep->work.width; i += LANES)
        store(chunk->whole_decay + i, decay_at(last, i));
}

#endif
