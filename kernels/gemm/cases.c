#include "gemm/cases.h"

#include <limits.h>

#include "harness/label.h"

enum { MOST_DEFAULT_SHAPES = 5 };

struct variant {
    const char *name;
    enum function function;
    struct arithmetic arithmetic;
    const char *shapes[MOST_DEFAULT_SHAPES];
};

#define ALL(format) .input = (format), .sum = (format), .output = (format)
#define TENSOR(in, added, out) .input = (in), .sum = (added), .output = (out), .tensor_cores = true
#define PRECISION(name, ...)                                                                                 \
    {                                                                                                        \
        name, FUNCTION_BEST, {__VA_ARGS__}, {                                                                \
            "M2048_N2048_K2048"                                                                              \
        }                                                                                                    \
    }

/* SuperBench's fp16_tc sums in FP16, and its version 0.2 has no fp8_tc. */
static const struct variant precisions[] = {
    PRECISION("fp64", ALL(FORMAT_FP64)),
    PRECISION("fp32", ALL(FORMAT_FP32)),
    PRECISION("fp16", ALL(FORMAT_FP16)),
    PRECISION("fp64_tc", ALL(FORMAT_FP64), .tensor_cores = true),
    PRECISION("fp32_tc", ALL(FORMAT_FP32), .tensor_cores = true),
    PRECISION("tf32_tc", ALL(FORMAT_FP32), .tensor_cores = true, .tf32 = true),
    PRECISION("fp16_tc", TENSOR(FORMAT_FP16, FORMAT_FP32, FORMAT_FP16)),
    PRECISION("bf16_tc", TENSOR(FORMAT_BF16, FORMAT_FP32, FORMAT_BF16)),
    PRECISION("fp8_tc", TENSOR(FORMAT_FP8, FORMAT_FP32, FORMAT_BF16)),
    PRECISION("int8_tc", TENSOR(FORMAT_INT8, FORMAT_INT32, FORMAT_INT32)),
    PRECISION("int4_tc", TENSOR(FORMAT_INT4, FORMAT_INT32, FORMAT_INT32)),
};

/* The shapes are SuperBench's. Its tensor-op flag is left out, as cuBLAS has deprecated it. */
static const struct variant functions[] = {
    {"sgemm", FUNCTION_SGEMM, {ALL(FORMAT_FP32)}, {"M1024_N7168_K1024_TN"}},
    {"sgemm_strided_batched",
     FUNCTION_SGEMM_BATCHED,
     {ALL(FORMAT_FP32)},
     {"M64_N224_K224_B512_NN", "M64_N224_K224_B160_NN"}},
    {"gemm_ex",
     FUNCTION_GEMM_EX,
     {ALL(FORMAT_FP32)},
     {"M4000_N224_K1000_NN", "M4000_N224_K1000_TN_half", "M1000_N224_K4000_NN_half", "M1000_N224_K4000_NN"}},
    {"gemm_strided_batched_ex",
     FUNCTION_GEMM_BATCHED_EX,
     {ALL(FORMAT_FP32)},
     {"M224_N224_K64_B160_NN_half", "M64_N224_K224_B160_NN_half"}},
    {"cgemm",
     FUNCTION_CGEMM,
     {ALL(FORMAT_FP32), .is_complex = true},
     {"M512_N512_K32_TN", "M2048_N512_K32_TN", "M512_N2048_K32_TN", "M640_N1280_K32_TN",
      "M896_N1792_K32_TN"}},
    {"cgemm3m_strided_batched",
     FUNCTION_CGEMM3M_BATCHED,
     {ALL(FORMAT_FP32), .is_complex = true},
     {"M64_N32_K3_B544_NT", "M64_N32_K64_B544_TN", "M128_N32_K128_B544_NT", "M128_N32_K64_B544_NT",
      "M64_N32_K128_B544_NT"}},
};

static int take_size(const char **at, const char *prefix, int *size, struct error *err) {
    return label_take_number(at, prefix, size, 1, INT_MAX, err);
}

static int take_transposes(const char **at, struct product *product, struct error *err) {
    product->transpose_a = label_take(at, "_T");
    bool has_first = product->transpose_a || label_take(at, "_N");
    product->transpose_b = has_first && label_take(at, "T");
    return product->transpose_b || (has_first && label_take(at, "N"))
               ? 0
               : fail_input(err, "expected _NN, _NT, _TN or _TT");
}

static int read_shape(struct product *product, const struct variant *variant, const char *shape,
                      struct error *err) {
    enum function function = variant->function;
    bool extended = function == FUNCTION_GEMM_EX || function == FUNCTION_GEMM_BATCHED_EX;
    bool batched = function == FUNCTION_SGEMM_BATCHED || function == FUNCTION_GEMM_BATCHED_EX ||
                   function == FUNCTION_CGEMM3M_BATCHED;
    /* TN is the one layout that every precision has. */
    *product = (struct product){function, variant->arithmetic, .batch = 1, .transpose_a = true};
    const char *at = shape;
    bool fits =
        !(take_size(&at, "M", &product->m, err) || take_size(&at, "_N", &product->n, err) ||
          take_size(&at, "_K", &product->k, err) || (batched && take_size(&at, "_B", &product->batch, err)) ||
          (function != FUNCTION_BEST && take_transposes(&at, product, err)));
    if (extended && label_take(&at, "_half"))
        product->arithmetic.input = product->arithmetic.output = FORMAT_FP16;
    if (!fits || label_end(at, err))
        return fail_within(err, "--shape: %s takes one like %s, and not \"%s\"", variant->name,
                           variant->shapes[0], shape);
    return 0;
}

static int add_cases(struct arena *arena, struct gemm_cases *cases, const struct variant *variant,
                     const char *shape, struct error *err) {
    const char *const given[MOST_DEFAULT_SHAPES] = {shape};
    const char *const *shapes = shape ? given : variant->shapes;
    for (size_t i = 0; i < MOST_DEFAULT_SHAPES && shapes[i]; i++) {
        struct gemm_case added = {.variant = variant->name, .shape = shapes[i]};
        if (read_shape(&added.product, variant, shapes[i], err))
            return -1;
        LIST_PUSH(arena, cases, added);
    }
    return 0;
}

static int select_from(struct arena *arena, struct gemm_cases *cases, const struct variant *variants,
                       size_t count, const struct strings *names, const char *shape, struct error *err) {
    struct strings known = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &known, variants[i].name);
    EACH (name, names)
        if (!strings_contain(&known, *name))
            return fail_input(err, "--variant: unknown variant \"%s\"%s", *name,
                              text_suggest(arena, *name, &known));
    for (size_t i = 0; i < count; i++)
        if ((!names->count || strings_contain(names, variants[i].name)) &&
            add_cases(arena, cases, &variants[i], shape, err))
            return -1;
    return 0;
}

int cases_of_precisions(struct arena *arena, struct gemm_cases *cases, const struct strings *names,
                        const char *shape, struct error *err) {
    return select_from(arena, cases, precisions, COUNT_OF(precisions), names, shape, err);
}

int cases_of_functions(struct arena *arena, struct gemm_cases *cases, const struct strings *names,
                       const char *shape, struct error *err) {
    if (shape && !names->count)
        return fail_input(err, "--shape needs --variant, because the functions take different shapes");
    return select_from(arena, cases, functions, COUNT_OF(functions), names, shape, err);
}
