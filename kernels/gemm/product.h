/* C = op(A) op(B), as BLAS has it: columns are contiguous, C is m x n, and a batch's matrices follow each
 * other. */
#ifndef KERNLAP_GEMM_PRODUCT_H
#define KERNLAP_GEMM_PRODUCT_H

#include <stdbool.h>

#include "gemm/format.h"

enum function {
    FUNCTION_BEST, /* whichever gives the arithmetic that is asked for */
    FUNCTION_SGEMM,
    FUNCTION_SGEMM_BATCHED,
    FUNCTION_GEMM_EX,
    FUNCTION_GEMM_BATCHED_EX,
    FUNCTION_CGEMM,
    FUNCTION_CGEMM3M_BATCHED,
};

struct arithmetic {
    enum format input, sum, output;
    bool tensor_cores; /* FUNCTION_BEST must use them if this is set, and must not otherwise */
    bool tf32;         /* the inputs may be cut to 10 bits of fraction */
    bool is_complex;
};

struct product {
    enum function function;
    struct arithmetic arithmetic;
    int m, n, k, batch;
    bool transpose_a, transpose_b;
};

struct operands {
    const void *a, *b;
    void *c;
};

/* The leading dimensions, and the distances between a batch's matrices, in elements. */
struct strides {
    int lda, ldb, ldc;
    long long a, b, c;
};

static inline struct strides strides_of(const struct product *p) {
    const long long m = p->m, n = p->n, k = p->k;
    const struct strides strides = {
        p->transpose_a ? p->k : p->m, p->transpose_b ? p->n : p->k, p->m, m * k, k * n, m * n};
    return strides;
}

/* The numbers in one element. */
static inline size_t parts_of(const struct product *product) {
    return product->arithmetic.is_complex ? 2 : 1;
}

#endif
