/* The products that the gemm and blas benchmarks' options select. */
#ifndef KERNLAP_GEMM_CASES_H
#define KERNLAP_GEMM_CASES_H

#include "base/text.h"
#include "gemm/product.h"

struct gemm_case {
    const char *variant, *shape;
    struct product product;
};

struct gemm_cases {
    LIST_OF(struct gemm_case);
};

/* In both, no names means every variant, and a NULL shape the default ones. */
int cases_of_precisions(struct arena *arena, struct gemm_cases *cases, const struct strings *names,
                        const char *shape, struct error *err);
int cases_of_functions(struct arena *arena, struct gemm_cases *cases, const struct strings *names,
                       const char *shape, struct error *err);

#endif
