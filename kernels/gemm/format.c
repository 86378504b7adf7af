#include "gemm/format.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

struct format_facts facts_of(enum format format) {
    static const struct format_facts facts[] = {
        [FORMAT_FP64] = {64, 0x1p-53, 0}, [FORMAT_FP32] = {32, 0x1p-24, 0},
        [FORMAT_FP16] = {16, 0x1p-11, 0}, [FORMAT_BF16] = {16, 0x1p-8, 0},
        [FORMAT_FP8] = {8, 0x1p-4, 0},    [FORMAT_INT32] = {32, 0, INT32_MAX},
        [FORMAT_INT8] = {8, 0, 127},      [FORMAT_INT4] = {4, 0, 7},
    };
    return facts[format];
}

/* A narrow float is a float32 with fewer bits, and scaled by the difference between their biases. */
struct narrow_float {
    uint32_t sign, first_nonfinite;
    int dropped_bits;
    float scale;
};

static const struct narrow_float fp16 = {0x8000, 0x7c00, 13, 0x1p112f}, bf16 = {0x8000, 0x7f80, 16, 1},
                                 fp8 = {0x80, 0x7f, 20, 0x1p120f};

static inline double widen(const struct narrow_float *type, uint32_t bits) {
    uint32_t magnitude = bits & (type->sign - 1);
    uint32_t wide = magnitude << type->dropped_bits | (uint32_t)(bits != magnitude) << 31;
    float value;
    memcpy(&value, &wide, sizeof value);
    return magnitude >= type->first_nonfinite ? NAN : value * type->scale;
}

static inline uint32_t narrow(const struct narrow_float *type, double value) {
    float scaled = fabsf((float)value) / type->scale;
    uint32_t wide;
    memcpy(&wide, &scaled, sizeof wide);
    uint32_t to_even = (1u << (type->dropped_bits - 1)) - 1 + (wide >> type->dropped_bits & 1);
    uint32_t magnitude = (wide + to_even) >> type->dropped_bits;
    return (magnitude < type->first_nonfinite ? magnitude : type->first_nonfinite) | (value < 0) * type->sign;
}

static uint16_t load_half(const void *packed, size_t index) {
    uint16_t bits;
    memcpy(&bits, (const char *)packed + index * sizeof bits, sizeof bits);
    return bits;
}

static void store_half(void *packed, size_t index, uint32_t word) {
    uint16_t bits = (uint16_t)word;
    memcpy((char *)packed + index * sizeof bits, &bits, sizeof bits);
}

static double read_one(enum format format, const void *packed, size_t index) {
    const uint8_t *bytes = packed;
    switch (format) {
    case FORMAT_FP64:
        return ((const double *)packed)[index];
    case FORMAT_FP32:
        return ((const float *)packed)[index];
    case FORMAT_FP16:
        return widen(&fp16, load_half(packed, index));
    case FORMAT_BF16:
        return widen(&bf16, load_half(packed, index));
    case FORMAT_FP8:
        return widen(&fp8, bytes[index]);
    case FORMAT_INT32:
        return ((const int32_t *)packed)[index];
    case FORMAT_INT8:
        return (bytes[index] ^ 128) - 128;
    default:
        return ((bytes[index / 2] >> index % 2 * 4 & 15) ^ 8) - 8;
    }
}

static void write_one(enum format format, void *packed, size_t index, double value) {
    uint8_t *bytes = packed;
    switch (format) {
    case FORMAT_FP64:
        ((double *)packed)[index] = value;
        break;
    case FORMAT_FP32:
        ((float *)packed)[index] = (float)value;
        break;
    case FORMAT_FP16:
        store_half(packed, index, narrow(&fp16, value));
        break;
    case FORMAT_BF16:
        store_half(packed, index, narrow(&bf16, value));
        break;
    case FORMAT_FP8:
        bytes[index] = (uint8_t)narrow(&fp8, value);
        break;
    case FORMAT_INT32:
        ((int32_t *)packed)[index] = (int32_t)lrint(value);
        break;
    case FORMAT_INT8:
        bytes[index] = (uint8_t)lrint(value);
        break;
    default:
        bytes[index / 2] &= index % 2 ? 0x0f : 0xf0;
        bytes[index / 2] |= (uint8_t)((lrint(value) & 15) << index % 2 * 4);
    }
}

void format_read(enum format format, double *values, const void *packed, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = read_one(format, packed, first + i);
}

void format_write(enum format format, void *packed, const double *values, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++)
        write_one(format, packed, first + i, values[i]);
}
