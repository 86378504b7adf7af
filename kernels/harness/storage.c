#include "harness/storage.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static uint16_t bf16_bits(float value) {
    const uint32_t quiet = 0x400000;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((isnan(value) ? bits | quiet : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static float bf16_value(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float round_to_bf16(float value) {
    return bf16_value(bf16_bits(value));
}

static void encode_bf16(void *stored, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)stored)[i] = bf16_bits(values[i]);
}

static void decode_bf16(float *values, const void *stored, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = bf16_value(((const uint16_t *)stored)[i]);
}

const struct storage storage_bf16 = {sizeof(uint16_t), encode_bf16, decode_bf16};
