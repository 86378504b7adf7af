#include "harness/random.h"

#include <math.h>

#include "base/hash.h"

static uint64_t stream_of(const struct tensor *tensor, uint64_t seed) {
    return hash_mix(hash_add(hash_mix(seed), tensor->name));
}

/* The low 24 bits, which are all that a float holds. */
static float fraction_from(uint64_t bits) {
    return (float)(bits & 0xffffff) * 0x1p-24f;
}

/* The Box-Muller transform, which makes two values at a time. */
void random_normal(const struct tensor *tensor, uint64_t seed) {
    float *values = tensor->host;
    uint64_t stream = stream_of(tensor, seed);
    for (size_t i = 0; i < tensor->count; i += 2) {
        uint64_t bits = hash_mix(stream + i);
        float radius = sqrtf(-2 * logf(1 - fraction_from(bits)));
        float sine, cosine;
        sincosf(2 * (float)M_PI * fraction_from(bits >> 32), &sine, &cosine);
        values[i] = radius * cosine;
        if (i + 1 < tensor->count)
            values[i + 1] = radius * sine;
    }
}

void random_uniform(const struct tensor *tensor, uint64_t seed) {
    float *values = tensor->host;
    uint64_t stream = stream_of(tensor, seed);
    for (size_t i = 0; i < tensor->count; i++)
        values[i] = fraction_from(hash_mix(stream + i));
}
