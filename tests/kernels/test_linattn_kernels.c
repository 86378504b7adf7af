/* Every variant on every instruction set that this machine has, against the reference. */
#include "testing.h"

#include "base/hash.h"
#include "device/cpu.h"
#include "harness/job.h"
#include "harness/measure.h"
#include "linattn/cpu/launch.h"
#include "linattn/cpu/sharing.h"
#include "linattn/linattn.h"

/* Twenty times tighter than the benchmark's own, so that a loss of accuracy shows here first. */
#define TOLERANCE 5e-6

struct trial {
    const char *label;
    int threads;
    void (*edit)(const struct problem *problem); /* changes the generated inputs; may be NULL */
};

/* Returns a hash of the outputs' bits. */
static uint64_t check(const struct trial *trial, const struct variant *variant, enum isa isa) {
    struct arena arena = {0};
    struct error err = {0};
    struct cpu_device cpu = {.threads = trial->threads, .wanted_isa = isa_name(isa)};
    struct job job = {.arena = &arena, .device = &cpu.device};
    struct linattn *linattn = arena_alloc(&arena, 1, linattn_on_cpu.state_size);
    size_t cases;
    linattn->label = trial->label;
    LIST_PUSH(&arena, &linattn->variant_names, variant->name);
    if (cpu_backend.open(&cpu.device, &arena, &err) ||
        linattn_on_cpu.select(linattn, &arena, NULL, &cases, &err) ||
        linattn_on_cpu.plan(linattn, 0, &job, &err) || job_allocate(&job, &err))
        fail_msg("%s", err.message);
    linattn_on_cpu.generate(linattn, 7);
    if (trial->edit)
        trial->edit(&linattn->problem);
    linattn->problem.output_tolerance = linattn->problem.gradient_tolerance = TOLERANCE;

    uint64_t hash = 0;
    EACH (row, &job.rows) {
        EACH (tensor, &job.tensors)
            if ((*tensor)->role == TENSOR_SCRATCH)
                tensor_poison(*tensor);
        struct verdict verdict = {.arena = &arena};
        assert_int_equal(measure_once(&(struct subject){&linattn_on_cpu, linattn, &job, row}, &verdict, &err),
                         0);
        if (verdict.faults.count)
            fail_msg("%s %s %s: %s", row->name, trial->label, isa_name(isa), verdict_reason(&verdict));
        EACH (output, &row->outputs)
            for (size_t i = 0; i < (*output)->count; i++)
                hash = hash_mix(hash ^ ((const uint32_t *)(*output)->host)[i]);
    }
    job_release(&job);
    cpu_backend.close(&cpu.device);
    arena_free(&arena);
    return hash;
}

static void check_variants(const struct trial *trial, bool (*wanted)(const struct variant *variant)) {
    for (enum isa isa = 0; isa < ISA_COUNT; isa++)
        for (size_t i = 0; i < VARIANT_COUNT && isa_available(isa); i++)
            if (!wanted || wanted(&variants[i]))
                check(trial, &variants[i], isa);
}

static bool is_varlen(const struct variant *variant) {
    return variant->varlen;
}

static bool is_fused(const struct variant *variant) {
    return variant->fused;
}

static bool takes_log_decay(const struct variant *variant) {
    return variant_takes_g(variant) && !variant->fused;
}

/* Round the sizes of a vector, a chunk, a tile and a segment; 128 gives the matrices a padded pitch. */
static void awkward_sizes_match_the_reference(void **state) {
    (void)state;
    const char *labels[] = {"B1_T1_H1_D1",   "B3_T2_H2_D3",   "B1_T15_H3_D16",  "B2_T16_H1_D17",
                            "B1_T17_H2_D31", "B1_T33_H1_D64", "B1_T20_H1_D81",  "B1_T18_H1_D128",
                            "B1_T128_H1_D5", "B1_T129_H2_D8", "B2_T300_H1_D12", "B2_T150_H3_D16"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        check_variants(&(struct trial){labels[i], .threads = 2}, NULL);
}

static void packed_sequences_match_the_reference(void **state) {
    (void)state;
    const char *labels[] = {"fixed_T70_H2_D8", "ragged_T200_H3_D20", "uniform_T100_H2_D16",
                            "ragged_T3_H1_D4"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        check_variants(&(struct trial){labels[i], .threads = 3}, is_varlen);
}

/* Its late heads decay by less than fp32 can tell from 1. */
static void retention_holds_on_its_slowest_heads(void **state) {
    const struct variant *retention = NULL;
    struct error err;
    assert_int_equal(variant_find(*state, &retention, "retention", &err), 0);
    check(&(struct trial){"B1_T1000_H24_D2", .threads = 2}, retention, ISA_PORTABLE);
}

static void assert_same_bits_at_any_thread_count(const char *label, void (*edit)(const struct problem *),
                                                 bool (*wanted)(const struct variant *variant)) {
    const int thread_counts[] = {2, 3, 8};
    enum isa widest;
    struct error err;
    assert_int_equal(isa_choose(&widest, NULL, &err), 0);
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (wanted && !wanted(&variants[i]))
            continue;
        uint64_t alone = check(&(struct trial){label, 1, edit}, &variants[i], widest);
        for (size_t n = 0; n < COUNT_OF(thread_counts); n++)
            assert_int_equal(check(&(struct trial){label, thread_counts[n], edit}, &variants[i], widest),
                             alone);
    }
}

/* As the threads grow, the first shape's heads go from one group to several. The second's one head is shared,
 * with an uneven last part. */
static void thread_count_changes_no_bit(void **state) {
    (void)state;
    assert_same_bits_at_any_thread_count("B2_T140_H6_D7", NULL, NULL);
    assert_same_bits_at_any_thread_count("B1_T270_H1_D35", NULL, NULL);
}

static struct sharing sharing_at(struct arena *arena, const char *label, size_t threads) {
    struct problem problem = {.variant = &variants[0]};
    struct error err;
    assert_int_equal(shape_parse(arena, &problem.shape, label, &err), 0);
    return sharing_for(arena, &problem, threads);
}

static void no_thread_is_left_idle(void **state) {
    const struct sharing even = sharing_at(*state, "B2_T1024_H8_D64", 2);
    assert_int_equal(even.items[0].end, 6);
    assert_int_equal(even.tasks, 6);
    assert_int_equal(sharing_at(*state, "B1_T1024_H8_D64", 4).tasks, 8);
    assert_int_equal(sharing_at(*state, "B1_T1024_H3_D64", 2).tasks, 3);
    assert_int_equal(sharing_at(*state, "B1_T4096_H1_D128", 2).parts, 2);
    assert_int_equal(sharing_at(*state, "B1_T4096_H2_D128", 7).tasks, 6);
    for (size_t part = 0; part < 2; part++) {
        const struct range columns = sharing_columns(128, part, 2),
                           segments = sharing_segments(&variants[0], 64, part, 2);
        assert_int_equal(columns.end - columns.first, 64);
        assert_in_range(segments.end - segments.first, 24, 40);
    }
}

static void transform(const struct tensor *tensor, float factor, float offset) {
    for (size_t i = 0; tensor && i < tensor->count; i++)
        ((float *)tensor->host)[i] = ((float *)tensor->host)[i] * factor + offset;
}

static void no_decay(const struct problem *problem) {
    transform(problem->g, 0, 0);
}

static void slight_growth(const struct problem *problem) {
    transform(problem->g, 0, 0.02f);
}

/* Every dg is then far smaller than the terms that it is summed from. */
static void steady_decay(const struct problem *problem) {
    transform(problem->g, 0, -4.1f);
}

static void strong_decay(const struct problem *problem) {
    transform(problem->g, 1, -12);
}

static void total_decay(const struct problem *problem) {
    transform(problem->g, 0, -3e38f);
}

static void occasional_resets(const struct problem *problem) {
    transform(problem->g, 0.1f, 0);
    for (size_t i = 0; i < problem->g->count; i++)
        if (hash_mix(i) % 29 == 0)
            ((float *)problem->g->host)[i] = -200;
}

static void steady_decay_of_tiny_gradients(const struct problem *problem) {
    steady_decay(problem);
    transform(problem->d_o, 1e-9f, 0);
    transform(problem->v, 1e4f, 0);
}

static void extreme_decay_matches_the_reference(void **state) {
    (void)state;
    void (*const edits[])(const struct problem *) = {no_decay,
                                                     slight_growth,
                                                     steady_decay,
                                                     strong_decay,
                                                     total_decay,
                                                     occasional_resets,
                                                     steady_decay_of_tiny_gradients};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        check_variants(&(struct trial){"B1_T135_H1_D9", 1, edits[i]}, takes_log_decay);
        check_variants(&(struct trial){"B1_T40_H2_D16", 2, edits[i]}, takes_log_decay);
    }
}

static void a_shared_head_with_short_chunks_changes_no_bit(void **state) {
    (void)state;
    assert_same_bits_at_any_thread_count("B1_T200_H1_D20", occasional_resets, takes_log_decay);
}

static void gates_shut(const struct problem *problem) {
    transform(problem->g, 1, 500);
}

static void gates_saturated_both_ways(const struct problem *problem) {
    transform(problem->a_log, 0, 100);
    transform(problem->beta, 200, 0);
}

static void some_rows_zero(const struct problem *problem) {
    memset(problem->q->host, 0, 3 * problem->shape.dim * sizeof(float));
    memset(problem->k->host, 0, 5 * problem->shape.dim * sizeof(float));
}

static void extreme_raw_inputs_match_the_reference(void **state) {
    (void)state;
    void (*const edits[])(const struct problem *) = {gates_shut, gates_saturated_both_ways, some_rows_zero};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        check_variants(&(struct trial){"B1_T50_H2_D16", 2, edits[i]}, is_fused);
}

static void assert_inputs_are_bf16(const struct problem *problem) {
    const struct tensor *inputs[] = {problem->q, problem->k,    problem->v,
                                     problem->g, problem->beta, problem->d_o};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        for (size_t j = 0; inputs[i] && j < inputs[i]->count; j++)
            assert_int_equal(((const uint32_t *)inputs[i]->host)[j] & 0xffff, 0);
}

static void generated_inputs_are_bf16(void **state) {
    (void)state;
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        check(&(struct trial){"B1_T9_H2_D5", 1, assert_inputs_are_bf16}, &variants[i], ISA_PORTABLE);
}

static void assert_lengths(struct arena *arena, const char *label, const size_t *lengths, size_t count) {
    struct shape shape;
    struct error err;
    assert_int_equal(shape_parse(arena, &shape, label, &err), 0);
    assert_int_equal(shape.sequences, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(shape_length(&shape, i), lengths[i]);
}

static void labels_give_their_sequence_lengths(void **state) {
    assert_lengths(*state, "fixed_T8192_H96_D128", (size_t[]){8192}, 1);
    assert_lengths(*state, "ragged_T8192_H96_D128", (size_t[]){1300, 547, 2048, 963, 271, 3063}, 6);
    assert_lengths(*state, "uniform_T8192_H64_D128",
                   (size_t[]){1024, 1024, 1024, 1024, 1024, 1024, 1024, 1024}, 8);
    assert_lengths(*state, "ragged_T512_H4_D64", (size_t[]){81, 34, 128, 60, 17, 192}, 6);
    assert_lengths(*state, "uniform_T3_H1_D1", (size_t[]){1, 1, 1}, 3);
    assert_lengths(*state, "B2_T70_H1_D1", (size_t[]){70, 70}, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_sizes_match_the_reference),
        cmocka_unit_test(packed_sequences_match_the_reference),
        ARENA_TEST(retention_holds_on_its_slowest_heads),
        ARENA_TEST(thread_count_changes_no_bit),
        cmocka_unit_test(extreme_decay_matches_the_reference),
        cmocka_unit_test(a_shared_head_with_short_chunks_changes_no_bit),
        ARENA_TEST(no_thread_is_left_idle),
        cmocka_unit_test(extreme_raw_inputs_match_the_reference),
        cmocka_unit_test(generated_inputs_are_bf16),
        ARENA_TEST(labels_give_their_sequence_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
