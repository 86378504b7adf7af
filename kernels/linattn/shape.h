/* The sizes of a problem, and how its tokens divide into sequences. */
#ifndef KERNLAP_LINATTN_SHAPE_H
#define KERNLAP_LINATTN_SHAPE_H

#include <stdbool.h>

#include "base/arena.h"

/* Tensors are [batch, tokens, heads, dim]. Sequences divide the first two axes taken as one. */
struct shape {
    size_t batch, tokens, heads, dim;
    size_t sequences;
    const size_t *starts; /* sequences + 1 offsets; NULL if each batch entry is one sequence */
};

/* Reads "B2_T512_H4_D64", or "fixed", "ragged" or "uniform" and then "_T8192_H96_D128". */
int shape_parse(struct arena *arena, struct shape *shape, const char *label, struct error *err);

/* Takes the shape from q.npy in the folder and, for `varlen`, the sequences from lengths.npy. */
int shape_load(struct arena *arena, struct shape *shape, const char *folder, bool varlen, struct error *err);

static inline size_t shape_start(const struct shape *shape, size_t sequence) {
    return shape->starts ? shape->starts[sequence] : sequence * shape->tokens;
}

static inline size_t shape_length(const struct shape *shape, size_t sequence) {
    return shape_start(shape, sequence + 1) - shape_start(shape, sequence);
}

size_t shape_longest(const struct shape *shape);

#endif
