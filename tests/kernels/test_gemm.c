/* The number formats against their definitions, and the checksum against planted faults. */
#include <math.h>
#include <string.h>

#include "gemm/checksum.h"
#include "gemm/gpu/cuda/tensor_cores.h"
#include "testing.h"

static void formats_have_their_standard_bits(void **state) {
    (void)state;
    static const struct {
        enum format format;
        uint32_t bits;
        double given, kept;
    } numbers[] = {
        {FORMAT_FP16, 0x3c00, 1, 1},
        {FORMAT_FP16, 0xfbff, -65504, -65504},
        {FORMAT_FP16, 0x0001, 0x1p-24, 0x1p-24},
        {FORMAT_FP16, 0x6800, 2049, 2048},
        {FORMAT_FP16, 0x6802, 2051, 2052},
        {FORMAT_BF16, 0xc049, -3.14159, -3.140625},
        {FORMAT_FP8, 0x38, 1, 1},
        {FORMAT_FP8, 0x7e, 448, 448},
        {FORMAT_FP8, 0x81, -0x1p-9, -0x1p-9},
        {FORMAT_INT8, 0x81, -126.7, -127},
        {FORMAT_INT4, 0x9, -7, -7},
        {FORMAT_INT32, 0xfffffffe, -2, -2},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint32_t bits = 0;
        double value;
        format_write(numbers[i].format, &bits, &numbers[i].given, 0, 1);
        format_read(numbers[i].format, &value, &bits, 0, 1);
        assert_int_equal(bits, numbers[i].bits);
        assert_true(value == numbers[i].kept);
    }
}

enum {
    M = 40,
    N = 6,
    K = 64,
    BATCH = 2,
    A_COUNT = BATCH * M * K,
    B_COUNT = BATCH * K * N,
    C_COUNT = BATCH * M * N
};

typedef void fault(double *c);

/* Makes a right TN product, spoils it, and says whether the checksum finds fault with it. */
static bool refuses(struct arithmetic arithmetic, fault *spoil) {
    static double a[A_COUNT], b[B_COUNT], c[C_COUNT], packed_a[A_COUNT], packed_b[B_COUNT], packed_c[C_COUNT];
    double largest = fmax(facts_of(arithmetic.input).largest_integer, 1);
    for (int i = 0; i < A_COUNT; i++)
        a[i] = largest * sin((double)i * i);
    for (int i = 0; i < B_COUNT; i++)
        b[i] = largest * sin(0.7 * i * i);
    format_write(arithmetic.input, packed_a, a, 0, A_COUNT);
    format_write(arithmetic.input, packed_b, b, 0, B_COUNT);
    format_read(arithmetic.input, a, packed_a, 0, A_COUNT);
    format_read(arithmetic.input, b, packed_b, 0, B_COUNT);
    memset(c, 0, sizeof c);
    for (int cell = 0; cell < C_COUNT; cell++)
        for (int k = 0; k < K; k++)
            c[cell] += a[(cell / (M * N) * M + cell % M) * K + k] * b[cell / M * K + k];
    if (spoil)
        spoil(c);
    format_write(arithmetic.output, packed_c, c, 0, C_COUNT);
    struct arena arena = {0};
    struct verdict verdict = {.arena = &arena};
    const struct product product = {FUNCTION_BEST, arithmetic, M, N, K, BATCH, true, false};
    checksum_verify(&product, &(struct operands){packed_a, packed_b, packed_c}, &verdict);
    bool refused = verdict.faults.count > 0;
    arena_free(&arena);
    return refused;
}

/* By the size of a typical floating-point element, which is far less than an integer one's. */
static void move_the_last(double *c) {
    c[C_COUNT - 1] += sqrt(K) / 2;
}

static void exchange_two_rows(double *c) {
    for (double *column = c; column < c + C_COUNT; column += M) {
        double first = column[0];
        column[0] = column[1];
        column[1] = first;
    }
}

static void make_one_nan(double *c) {
    c[M + 3] = NAN;
}

static void make_one_huge(double *c) {
    c[M + 3] = 1e308;
}

static void keep_14_bits(double *c) {
    for (int i = 0; i < C_COUNT; i++)
        c[i] = round(c[i] * 0x1p11) * 0x1p-11;
}

static void keep_fp32(double *c) {
    for (int i = 0; i < C_COUNT; i++)
        c[i] = (float)c[i];
}

static const struct arithmetic fp64 = {FORMAT_FP64, FORMAT_FP64, .output = FORMAT_FP64},
                               fp32 = {FORMAT_FP32, FORMAT_FP32, .output = FORMAT_FP32},
                               tf32 = {FORMAT_FP32, FORMAT_FP32, FORMAT_FP32, .tf32 = true},
                               fp16 = {FORMAT_FP16, FORMAT_FP32, .output = FORMAT_FP16},
                               fp8 = {FORMAT_FP8, FORMAT_FP32, .output = FORMAT_BF16},
                               int8 = {FORMAT_INT8, FORMAT_INT32, .output = FORMAT_INT32},
                               int4 = {FORMAT_INT4, FORMAT_INT32, .output = FORMAT_INT32};

static void one_wrong_element_is_found_in_every_precision(void **state) {
    (void)state;
    const struct arithmetic all[] = {fp64, fp32, tf32, fp16, fp8, int8, int4};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        assert_false(refuses(all[i], NULL));
        assert_true(refuses(all[i], move_the_last));
        assert_true(refuses(all[i], exchange_two_rows));
    }
}

static void what_is_no_number_is_found(void **state) {
    (void)state;
    assert_true(refuses(fp16, make_one_nan));
    assert_true(refuses(fp8, make_one_nan));
    assert_true(refuses(fp64, make_one_nan));
    assert_true(refuses(fp64, make_one_huge));
}

static void a_lower_precision_does_not_pass_for_a_higher(void **state) {
    (void)state;
    assert_true(refuses(fp64, keep_fp32));
    assert_true(refuses(fp32, keep_14_bits));
    assert_false(refuses(tf32, keep_14_bits));
}

/* One long FP8 product, whose sum is cut to `bits` after every 32 terms. */
static bool refuses_truncated_sums(int bits) {
    enum { SIDE = 4, DEPTH = 16384 };
    static double values[SIDE * DEPTH], c[SIDE * SIDE], packed[SIDE * DEPTH], packed_c[SIDE * SIDE];
    for (int i = 0; i < SIDE * DEPTH; i++)
        values[i] = sin((double)i * i);
    format_write(FORMAT_FP8, packed, values, 0, COUNT_OF(values));
    format_read(FORMAT_FP8, values, packed, 0, COUNT_OF(values));
    memset(c, 0, sizeof c);
    for (int cell = 0; cell < SIDE * SIDE; cell++)
        for (int k = 0, exponent; k < DEPTH; k++) {
            c[cell] += values[cell % SIDE * DEPTH + k] * values[cell / SIDE * DEPTH + k];
            if (k % 32 == 31) {
                double kept = trunc(ldexp(frexp(c[cell], &exponent), bits));
                c[cell] = ldexp(kept, exponent - bits);
            }
        }
    format_write(FORMAT_BF16, packed_c, c, 0, COUNT_OF(c));
    struct arena arena = {0};
    struct verdict verdict = {.arena = &arena};
    const struct product product = {FUNCTION_BEST, fp8, SIDE, SIDE, DEPTH, 1, true, false};
    checksum_verify(&product, &(struct operands){packed, packed, packed_c}, &verdict);
    bool refused = verdict.faults.count > 0;
    arena_free(&arena);
    return refused;
}

static void fp8_may_add_fast_but_not_much_worse(void **state) {
    (void)state;
    assert_false(refuses_truncated_sums(14) || refuses_truncated_sums(13));
    assert_true(refuses_truncated_sums(9));
}

static bool is_due(struct arithmetic arithmetic, int k, int capability) {
    arithmetic.tensor_cores = true;
    const struct product product = {FUNCTION_BEST, arithmetic, 16384, 16384, k, 1, true, false};
    return tensor_kernel_is_due(&product, capability);
}

static void only_what_nvidia_lacks_may_be_skipped(void **state) {
    (void)state;
    const struct arithmetic present[] = {fp64, tf32, fp16, fp8, int8};
    for (size_t i = 0; i < COUNT_OF(present); i++) {
        assert_true(is_due(present[i], 16384, 90) && is_due(present[i], 16384, 100));
        assert_false(is_due(present[i], 16383, 90) || is_due(present[i], 16, 90));
    }
    assert_false(is_due(fp32, 16384, 90) || is_due(fp8, 16384, 80) || is_due(fp64, 16384, 89));
    assert_null(tensor_cores_lack(&fp32, 90));
}

static void the_suites_longest_fp16_sums_can_be_judged(void **state) {
    (void)state;
    const struct arithmetic all_fp16 = {FORMAT_FP16, FORMAT_FP16, .output = FORMAT_FP16};
    assert_true(
        checksum_can_judge(&(struct product){FUNCTION_BEST, all_fp16, 16384, 16384, 16384, .batch = 1}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_have_their_standard_bits),
        cmocka_unit_test(one_wrong_element_is_found_in_every_precision),
        cmocka_unit_test(what_is_no_number_is_found),
        cmocka_unit_test(a_lower_precision_does_not_pass_for_a_higher),
        cmocka_unit_test(fp8_may_add_fast_but_not_much_worse),
        cmocka_unit_test(only_what_nvidia_lacks_may_be_skipped),
        cmocka_unit_test(the_suites_longest_fp16_sums_can_be_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
