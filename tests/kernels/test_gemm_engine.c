/* How the GPU's engine plans a product, over a library that takes any. */
#include "device/gpu/gpu.h"
#include "gemm/gemm.h"
#include "gemm/gpu/call.h"
#include "gemm/gpu/engine.h"
#include "testing.h"

int gemm_library_open(struct gemm_library **library, const struct product *product, struct gpu_stream *stream,
                      const char **lack, struct error *err) {
    (void)library, (void)product, (void)stream, (void)err;
    *lack = NULL;
    return 0;
}

int gemm_library_multiply(struct gemm_library *library, const struct product *product,
                          const struct operands *operands, struct error *err) {
    (void)library, (void)product, (void)operands, (void)err;
    return 0;
}

void gemm_library_close(struct gemm_library *library) {
    (void)library;
}

const char *gemm_own_lack(const struct product *product, const struct gpu_facts *facts) {
    (void)product, (void)facts;
    return NULL;
}

int gemm_own_multiply(const struct product *product, const struct operands *operands,
                      struct gpu_stream *stream, struct error *err) {
    (void)product, (void)operands, (void)stream, (void)err;
    return 0;
}

static double least_clock_after_planning(const char *option, double opened_with) {
    struct arena arena = {0};
    struct error err;
    struct gpu_device gpu = {.least_clock = option, .timer.rule.least_clock = opened_with};
    struct job job = {.arena = &arena, .device = &gpu.device};
    struct gemm gemm = {0};
    size_t case_count;
    assert_int_equal(gemm_on_gpu.select(&gemm, &arena, NULL, &case_count, &err), 0);
    assert_int_equal(gemm_on_gpu.plan(&gemm, 0, &job, &err), 0);
    arena_free(&arena);
    return gpu.timer.rule.least_clock;
}

static void throttled_samples_count_unless_the_user_sets_a_limit(void **state) {
    (void)state;
    assert_true(least_clock_after_planning(NULL, 0.75) == 0);
    assert_true(least_clock_after_planning("50%", 0.5) == 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(throttled_samples_count_unless_the_user_sets_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
