/* What the gemm and blas benchmarks are on every device. An engine supplies the multiplying. */
#ifndef KERNLAP_GEMM_GEMM_H
#define KERNLAP_GEMM_GEMM_H

#include "gemm/cases.h"
#include "harness/benchmark.h"

struct gemm;

struct gemm_engine {
    /* Gets ready for the product, or else says in the row why it is skipped. */
    int (*prepare)(struct gemm *gemm, struct job *job, struct row *row, struct error *err);
    int (*multiply)(const struct gemm *gemm, const struct operands *operands, struct error *err);
    void (*release)(struct gemm *gemm); /* may be NULL */
    double operations_in_unit;
    const char *float_unit, *integer_unit;
};

struct gemm {
    struct strings variants; /* the options */
    const char *shape;
    bool own_kernels;
    struct gemm_cases cases;

    /* The case in hand. */
    const struct gemm_engine *engine;
    void *prepared; /* the engine's own */
    const struct product *product;
    struct tensor *a, *b, *c;
};

/* Those after the common ones are for gemm on a GPU. */
enum { GEMM_COMMON_OPTIONS = 2, GEMM_OPTION_COUNT = 3 };
extern const struct option_spec gemm_options[GEMM_OPTION_COUNT];

int gemm_select_precisions(void *state, struct arena *arena, const char *load, size_t *case_count,
                           struct error *err);
int gemm_select_functions(void *state, struct arena *arena, const char *load, size_t *case_count,
                          struct error *err);
int gemm_plan(const struct gemm_engine *engine, struct gemm *gemm, size_t case_index, struct job *job,
              struct error *err);
void gemm_generate(void *state, uint64_t seed);
int gemm_launch(void *state, const struct row *row, struct error *err);
void gemm_verify(void *state, const struct row *row, struct verdict *verdict);
void gemm_release(void *state);

/* The members of each `struct benchmark`, but for `option_count` and `plan`. */
#define GEMM_SHARED_MEMBERS                                                                                  \
    .usage = "[--variant A,B] [--shape LABEL] [options]", .options = gemm_options,                           \
    .state_size = sizeof(struct gemm), .generate = gemm_generate, .launch = gemm_launch,                     \
    .verify = gemm_verify, .release = gemm_release

#define GEMM_MEMBERS                                                                                         \
    GEMM_SHARED_MEMBERS,                                                                                     \
        .name = "gemm", .summary = "The rate of a matrix product in each precision.",                        \
        .select = gemm_select_precisions,                                                                    \
        .notes =                                                                                             \
            "Variants: fp64, fp32 and fp16; on tensor cores fp64_tc, fp32_tc, tf32_tc, fp16_tc, bf16_tc,\n"  \
            "fp8_tc, int8_tc and int4_tc. The default shape is M2048_N2048_K2048."

#define BLAS_MEMBERS                                                                                         \
    GEMM_SHARED_MEMBERS,                                                                                     \
        .name = "blas", .summary = "The time of one call to each of six BLAS functions.",                    \
        .select = gemm_select_functions,                                                                     \
        .notes =                                                                                             \
            "Variants: sgemm, gemm_ex and cgemm take shapes like M512_N512_K32_TN. sgemm_strided_batched,\n" \
            "gemm_strided_batched_ex and cgemm3m_strided_batched take M64_N32_K64_B544_NT. An _ex "          \
            "function's\n"                                                                                   \
            "shape may end in _half. By default there are 19 cases."

#endif
