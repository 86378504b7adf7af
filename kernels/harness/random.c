#include "harness/random.h"

#include <math.h>

#include "base/hash.h"

/* A value depends only on the stream and its own index, so any thread can draw it. */
struct drawing {
    float *values;
    uint64_t stream;
};

static void draw(const struct tensor *tensor, uint64_t seed, range_task *task) {
    struct drawing drawing = {tensor->host, hash_mix(hash_add(hash_mix(seed), tensor->name))};
    tensor_in_pieces(tensor, task, &drawing);
}

/* The low 24 bits, which are all that a float holds. */
static float fraction_from(uint64_t bits) {
    return (float)(bits & 0xffffff) * 0x1p-24f;
}

/* The Box-Muller transform, which makes two values at a time. */
static void draw_normal(void *context, size_t first, size_t end) {
    _Static_assert(PIECE_ELEMENTS % 2 == 0, "no pair is split between two pieces");
    const struct drawing *drawing = context;
    for (size_t i = first; i < end; i += 2) {
        uint64_t bits = hash_mix(drawing->stream + i);
        float radius = sqrtf(-2 * logf(1 - fraction_from(bits)));
        float sine, cosine;
        sincosf(2 * (float)M_PI * fraction_from(bits >> 32), &sine, &cosine);
        drawing->values[i] = radius * cosine;
        if (i + 1 < end)
            drawing->values[i + 1] = radius * sine;
    }
}

static void draw_uniform(void *context, size_t first, size_t end) {
    const struct drawing *drawing = context;
    for (size_t i = first; i < end; i++)
        drawing->values[i] = fraction_from(hash_mix(drawing->stream + i));
}

void random_normal(const struct tensor *tensor, uint64_t seed) {
    draw(tensor, seed, draw_normal);
}

void random_uniform(const struct tensor *tensor, uint64_t seed) {
    draw(tensor, seed, draw_uniform);
}
