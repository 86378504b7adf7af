/* The kernel, written once over the vector width. Define MOVE_TOKENS as its name, and include this. */
#ifndef KERNLAP_RAGGED_CPU_MOVE_H
#define KERNLAP_RAGGED_CPU_MOVE_H

#include "device/prefetch.h"
#include "device/simd.h"
#include "ragged/cpu/kernel.h"

enum { VECTORS_PER_LINE = FLOATS_PER_LINE / LANES };

/* One token's slots that have a row. */
struct slots {
    size_t count;
    size_t offsets[MOST_SLOTS_PER_TOKEN]; /* of the rows, in floats */
    float weights[MOST_SLOTS_PER_TOKEN];
};

SIMD_INLINE void find_slots(struct slots *slots, const struct movement *call, size_t token) {
    slots->count = 0;
    for (size_t slot = token * (size_t)call->top_k; slot < (token + 1) * (size_t)call->top_k; slot++) {
        slots->offsets[slots->count] = (size_t)call->rows[slot] * (size_t)call->hidden;
        slots->weights[slots->count] = call->weights ? call->weights[slot] : 1;
        slots->count += call->rows[slot] != NO_ROW;
    }
}

SIMD_INLINE void put(float *to, vector value, bool streaming) {
    if (streaming)
        store_streaming(to, value);
    else
        store(to, value);
}

/* A weight of 1 changes no bit, and the multiplication hides behind the memory. */
SIMD_INLINE void scale_row(float *to, const float *from, float weight, size_t hidden, bool streaming) {
    size_t i = 0;
    for (; i + FLOATS_PER_LINE <= hidden; i += FLOATS_PER_LINE) {
        UNROLLED
        for (size_t part = 0; part < FLOATS_PER_LINE; part += LANES)
            put(to + i + part, weight * load(from + i + part), streaming);
    }
    for (; i < hidden; i++)
        to[i] = weight * from[i];
}

/* The sums stay in registers, so the token is written once and never read. */
SIMD_INLINE void sum_rows(float *to, const float *buffer, const struct slots *slots, size_t hidden,
                          bool streaming) {
    size_t i = 0;
    for (; i + FLOATS_PER_LINE <= hidden; i += FLOATS_PER_LINE) {
        vector sums[VECTORS_PER_LINE] = {0};
        for (size_t slot = 0; slot < slots->count; slot++) {
            const float *from = buffer + slots->offsets[slot] + i;
            UNROLLED
            for (size_t part = 0; part < VECTORS_PER_LINE; part++)
                sums[part] = multiply_add(splat(slots->weights[slot]), load(from + part * LANES), sums[part]);
        }
        UNROLLED
        for (size_t part = 0; part < VECTORS_PER_LINE; part++)
            put(to + i + part * LANES, sums[part], streaming);
    }
    for (; i < hidden; i++) {
        float sum = 0;
        for (size_t slot = 0; slot < slots->count; slot++)
            sum += slots->weights[slot] * buffer[slots->offsets[slot] + i];
        to[i] = sum;
    }
}

SIMD_SPECIALISED void move_range(const struct movement *call, size_t first, size_t end, bool streaming) {
    size_t hidden = (size_t)call->hidden;
    float *to = call->to;
    const float *from = call->from;
    struct slots slots;
    for (size_t token = first; token < end; token++) {
        find_slots(&slots, call, token);
        if (!call->to_experts) {
            sum_rows(to + token * hidden, from, &slots, hidden, streaming);
            continue;
        }
        for (size_t slot = 0; slot < slots.count; slot++)
            scale_row(to + slots.offsets[slot], from + token * hidden, slots.weights[slot], hidden,
                      streaming);
    }
}

SIMD_TARGET void MOVE_TOKENS(const struct movement *call, size_t first, size_t end, bool streaming) {
    if (streaming) {
        move_range(call, first, end, true);
        finish_streaming();
    } else {
        move_range(call, first, end, false);
    }
}

#endif
