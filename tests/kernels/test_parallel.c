/* The host's work on a GPU's tensors gives the same bits on any number of threads. */
#include <math.h>
#include <string.h>

#include "gemm/gemm.h"
#include "harness/job.h"
#include "linattn/problem.h"
#include "testing.h"

enum { MANY_THREADS = 5 };

static struct device cpu;

static void allocate_for_threads(struct job *job, size_t threads) {
    struct error err;
    assert_int_equal(job_allocate(job, &err), 0);
    EACH (tensor, &job->tensors)
        (*tensor)->host_threads = threads;
}

static void assert_same_and_release(struct job jobs[2]) {
    for (size_t i = 0; i < jobs[0].tensors.count; i++) {
        const struct tensor *one = jobs[0].tensors.items[i], *many = jobs[1].tensors.items[i];
        assert_true(memcmp(one->host, many->host, one->host_bytes) == 0);
        assert_null(tensor_broken_guard(many));
    }
    job_release(&jobs[0]);
    job_release(&jobs[1]);
}

static void count_visits(void *visits, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        ((int *)visits)[i] += first % 7 == 0 && end - first <= 7 ? 1 : 100;
}

static void every_index_is_in_one_piece(void **state) {
    (void)state;
    for (size_t threads = 1; threads <= MANY_THREADS; threads += 2)
        for (size_t count = 0; count < 40; count++) {
            int visits[41] = {0};
            parallel_ranges(threads, count, 7, count_visits, visits);
            for (size_t i = 0; i < COUNT_OF(visits); i++)
                assert_int_equal(visits[i], i < count);
        }
}

static void a_cpus_own_tensors_keep_to_one_thread(void **state) {
    (void)state;
    assert_int_equal(parallel_threads(&cpu), 1);
}

/* A piece's end falls inside a row of k, as 24 does not divide it. v stands for the kernel's output. */
static void linear_attention_has_the_same_inputs_and_errors(void **state) {
    struct job jobs[2];
    struct verdict verdicts[2];
    struct error err;
    for (size_t i = 0; i < 2; i++) {
        struct problem problem = {.output_tolerance = 1};
        assert_false(variant_find(*state, &problem.variant, "kda", &err) ||
                     shape_parse(*state, &problem.shape, "B3_T701_H7_D24", &err));
        jobs[i] = (struct job){.arena = *state, .device = &cpu};
        problem_declare(&problem, false, &jobs[i]);
        allocate_for_threads(&jobs[i], i ? MANY_THREADS : 1);
        assert_true(problem.k->count > PIECE_ELEMENTS);
        problem_generate(&problem, 1);
        memcpy(problem.o->host, problem.v->host, problem.o->host_bytes);
        verdicts[i] = (struct verdict){.arena = *state};
        problem_verify(&problem, PASS_FORWARD, &verdicts[i]);
    }
    assert_true(verdicts[0].worst_error > 1 && verdicts[0].worst_error == verdicts[1].worst_error);
    assert_same_and_release(jobs);
}

/* Two INT4 values share a byte. */
static void packed_matrices_are_the_same(void **state) {
    struct job jobs[2];
    for (size_t i = 0; i < 2; i++) {
        jobs[i] = (struct job){.arena = *state, .device = &cpu};
        struct gemm gemm = {.product = &(struct product){.arithmetic.input = FORMAT_INT4}};
        gemm.a = job_add_tensor(&jobs[i], "a", TENSOR_INPUT, EXTENTS(PIECE_ELEMENTS / 3));
        gemm.b = job_add_tensor(&jobs[i], "b", TENSOR_INPUT, EXTENTS(3));
        allocate_for_threads(&jobs[i], i ? MANY_THREADS : 1);
        gemm_generate(&gemm, 1);
        assert_int_not_equal(((const int32_t *)gemm.a->host)[gemm.a->count - 1], 0);
    }
    assert_same_and_release(jobs);
}

static void the_first_of_several_nans_is_found(void **state) {
    struct job job = {.arena = *state, .device = &cpu};
    struct tensor *x = job_add_tensor(&job, "x", TENSOR_OUTPUT, EXTENTS((size_t)3 * PIECE_ELEMENTS + 2));
    allocate_for_threads(&job, MANY_THREADS);
    float *values = x->host;
    x->padding = 1;
    values[x->count - 1] = NAN;
    assert_int_equal(tensor_first_nonfinite(x), x->count);
    values[x->count - 2] = values[PIECE_ELEMENTS] = INFINITY;
    assert_int_equal(tensor_first_nonfinite(x), PIECE_ELEMENTS);
    job_release(&job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_index_is_in_one_piece),
        cmocka_unit_test(a_cpus_own_tensors_keep_to_one_thread),
        ARENA_TEST(linear_attention_has_the_same_inputs_and_errors),
        ARENA_TEST(packed_matrices_are_the_same),
        ARENA_TEST(the_first_of_several_nans_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
