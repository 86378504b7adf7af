/* A view of a small fp32 matrix in a CPU kernel's scratch memory. */
#ifndef KERNLAP_DEVICE_MATRIX_H
#define KERNLAP_DEVICE_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* Sizes are multiples of this, a cache line and the widest vector, so that no loop has a remainder. */
enum { MATRIX_STEP = 16 };

struct matrix {
    float *at;
    size_t rows, columns;
    size_t length; /* of a row without its padding */
    size_t pitch;  /* floats from one row to the next */
    bool lower;    /* it is zero above the diagonal, which products pass over */
};

static inline float *row_of(const struct matrix *matrix, size_t row) {
    return matrix->at + row * matrix->pitch;
}

#endif
