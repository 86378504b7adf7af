/* How a thread's scratch memory is divided. chunk.h and backward.h explain the symbols. */
#ifndef KERNLAP_LINATTN_CPU_WORKSPACE_H
#define KERNLAP_LINATTN_CPU_WORKSPACE_H

#include "device/matrix.h"

enum {
    CHUNK =
        MATRIX_STEP, /* the most tokens that are taken at once; the delta rule's work grows as its square */
    SEGMENT = 64,    /* tokens between the states that a forward keeps for the backward */
};

/* Matrices are CHUNK x D unless noted, with D rounded up to MATRIX_STEP. The padding holds zeros. */
struct chunk {
    size_t first, length; /* in tokens */

    /* The decay since the chunk began, and its inverse: one for each token, or else for each channel too. */
    bool per_channel;
    float token_decay[CHUNK], token_growth[CHUNK];
    struct matrix decay, growth;
    float *whole_decay; /* w: D values */

    float beta[CHUNK];
    struct matrix query, key, eraser; /* Q, K, E */
    struct matrix residual, update;   /* R, U */

    /* For the backward. */
    struct matrix d_output, d_value, d_key;
    struct matrix d_state; /* G' before the chunk, D x D; only where dg needs it */
};

struct workspace {
    struct matrix state;      /* S, or in the backward S': D x D */
    struct matrix transposed; /* D x CHUNK, for whichever operand needs it */
    struct matrix overlaps;   /* L: CHUNK x CHUNK */
    struct matrix output;     /* O */
    float *bias;              /* D values */

    /* For the backward. */
    struct matrix d_state;             /* G': D x D */
    struct matrix scores;              /* A: CHUNK x CHUNK */
    struct matrix d_update_transposed; /* D x CHUNK */
    float *running_dg;                 /* D values */
    struct matrix d_update, d_query, d_eraser, d_gate;

    size_t dim, values;
    size_t width; /* D, rounded up */
    float *chunks;
    size_t chunk_floats;
};

/* `backward_tokens` is the longest sequence that needs a backward, or 0. */
size_t workspace_floats(size_t dim, size_t backward_tokens);

/* S, R, U and O get only `values` columns. */
struct workspace workspace_in(float *scratch, size_t dim, size_t values);

/* The forward uses chunk 0 over and over. The backward uses one for each chunk of a segment. */
void workspace_chunk(struct chunk *chunk, const struct workspace *workspace, size_t index);

/* The size of a state's memory, and so of a checkpoint. */
size_t state_floats(size_t dim);

static inline size_t segment_count(size_t tokens) {
    return (tokens + SEGMENT - 1) / SEGMENT;
}

#endif
