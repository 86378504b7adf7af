/* The harness alone: a small benchmark, on a mock device with its own memory and timer. */
#include "folder.h"

#include "harness/driver.h"
#include "harness/random.h"
#include "harness/transfer.h"

static int mock_allocate(struct device *device, void **address, size_t bytes, struct error *err) {
    (void)device, (void)err;
    *address = test_calloc(1, bytes); /* cmocka fails a test that does not free it */
    return 0;
}

static void mock_release(struct device *device, void *address) {
    (void)device;
    test_free(address);
}

static int mock_copy(struct device *device, void *to, const void *from, size_t bytes, struct error *err) {
    (void)device, (void)err;
    memcpy(to, from, bytes);
    return 0;
}

static int mock_available(struct device *device, size_t *bytes, struct error *err) {
    (void)device, (void)err;
    *bytes = 1 << 20;
    return 0;
}

static int mock_time(struct device *device, const struct batch *batch, struct lap *lap, struct error *err) {
    lap->seconds = (batch->hot ? 0.125 : 0.25) * (double)batch->calls;
    lap->clock_hz = device->driver ? 1.5e9 : 0;
    for (size_t i = 0; i < batch->calls; i++)
        if (batch->launch(batch->context, err))
            return -1;
    return 0;
}

static const struct device_memory memory = {.available = mock_available,
                                            .allocate = mock_allocate,
                                            .release = mock_release,
                                            .upload = mock_copy,
                                            .download = mock_copy};

enum { LENGTH = 10 };

/* y = 2 x, in two rows that do the same. */
struct doubling {
    size_t elements_written;       /* LENGTH, in a right kernel */
    void (*edit)(struct job *job); /* changes the plan; may be NULL */
    const char *results;
    bool first_row_was_recorded; /* by the time that the second was launched */
    struct tensor *x, *y;
};

static int select_doubling(void *state, struct arena *arena, const char *load, size_t *count,
                           struct error *err) {
    (void)state, (void)arena, (void)load, (void)err;
    *count = 1;
    return 0;
}

static int plan_doubling(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct doubling *doubling = state;
    doubling->x = job_add_tensor(job, "x", TENSOR_INPUT, EXTENTS(LENGTH));
    doubling->y = job_add_tensor(job, "y", TENSOR_OUTPUT, EXTENTS(LENGTH));
    struct tensors outputs = {0};
    LIST_PUSH(job->arena, &outputs, doubling->y);
    LIST_PUSH(job->arena, &job->rows, (struct row){"first", 0, outputs, .work = 3, .rate_unit = "GB/s"});
    LIST_PUSH(job->arena, &job->rows, (struct row){"second", 1, outputs, .rate_unit = NULL});
    job->label = "ten";
    if (doubling->edit)
        doubling->edit(job);
    return 0;
}

static void generate_doubling(void *state, uint64_t seed) {
    random_normal(((struct doubling *)state)->x, seed);
}

static const char *read_all(struct arena *arena, const char *path) {
    struct text contents = {.arena = arena};
    struct error err;
    assert_int_equal(file_read(&contents, path, 1 << 20, &err), 0);
    return text_string(&contents);
}

static int launch_doubling(void *state, const struct row *row, struct error *err) {
    (void)err;
    struct doubling *doubling = state;
    assert_ptr_not_equal(doubling->y->device, doubling->y->host);
    for (size_t i = 0; i < doubling->elements_written; i++)
        ((float *)doubling->y->device)[i] = 2 * ((const float *)doubling->x->device)[i % LENGTH];
    struct arena arena = {0};
    if (row->kind == 1)
        doubling->first_row_was_recorded = strstr(read_all(&arena, doubling->results), "first");
    arena_free(&arena);
    return 0;
}

static void verify_doubling(void *state, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct doubling *doubling = state;
    struct difference difference = {0};
    for (size_t i = 0; i < LENGTH; i++)
        difference_add(&difference, ((float *)doubling->y->host)[i], 2.0 * ((float *)doubling->x->host)[i]);
    verdict_check_difference(verdict, "y", &difference, 1e-6);
}

/* Returns the result lines. */
static const char *run_doubling(struct folder *folder, size_t elements_written, void (*edit)(struct job *job),
                                int expected_status) {
    static const struct benchmark benchmark = {.select = select_doubling,
                                               .plan = plan_doubling,
                                               .generate = generate_doubling,
                                               .launch = launch_doubling,
                                               .verify = verify_doubling};
    struct device device = {"Mock \"1\"", .setup = "no threads", .memory = &memory, .time = mock_time};
    struct doubling doubling = {elements_written, edit, .results = put_file(folder, "results", "", 0)};
    const struct run run = {&benchmark, &doubling, &device, .rule = {.most_time = 0},
                            .results = doubling.results};
    struct error err;
    assert_int_equal(driver_run(&folder->arena, &run, &err), expected_status);
    assert_true(edit || doubling.first_row_was_recorded);
    return read_all(&folder->arena, doubling.results);
}

#define TIME "\"metric\":\"time\",\"samples\":[250,250,250],\"unit\":\"ms\",\"stopped\":\"time-limit\""
#define RATE "\"metric\":\"throughput\",\"value\":12,\"unit\":\"GB/s\",\"better\":\"higher\""
#define LINE(row, fields) "{\"row\":\"" row "\"," fields ",\"device\":\"Mock \\u00221\\u0022\"}\n"

static void results_come_from_the_devices_timer(void **state) {
    assert_string_equal(run_doubling(*state, LENGTH, NULL, EXIT_FINE),
                        LINE("first", TIME) LINE("first", RATE) LINE("second", TIME));
}

static void poison_and_guards_reach_the_devices_memory(void **state) {
    assert_contains(run_doubling(*state, LENGTH - 1, NULL, EXIT_VERDICT), "y[9] was never written");
    assert_contains(run_doubling(*state, LENGTH + 1, NULL, EXIT_VERDICT),
                    "the memory after y was overwritten");
}

static void skip_the_first(struct job *job) {
    job->rows.items[0].skipped = "it has no FP8";
}

static void make_too_large(struct job *job) {
    job_add_tensor(job, "huge", TENSOR_SCRATCH, EXTENTS(1 << 30));
}

static void skip_all_of_a_job_too_large(struct job *job) {
    make_too_large(job);
    EACH (row, &job->rows)
        row->skipped = "it has no FP8";
}

#define SKIPPED "\"status\":\"skipped\",\"reason\":\"it has no FP8\""

static void a_skipped_row_gives_its_reason_and_needs_no_memory(void **state) {
    assert_string_equal(run_doubling(*state, LENGTH, skip_the_first, EXIT_FINE),
                        LINE("first", SKIPPED) LINE("second", TIME));
    assert_string_equal(run_doubling(*state, LENGTH, make_too_large, -1), "");
    assert_string_equal(run_doubling(*state, LENGTH, skip_all_of_a_job_too_large, EXIT_FINE),
                        LINE("first", SKIPPED) LINE("second", SKIPPED));
}

static void describe_further(struct job *job) {
    struct row *row = &job->rows.items[1];
    job->device->driver = "5.1";
    pairs_set(job->arena, &job->device->params, "cache", "hot");
    pairs_set(job->arena, &row->params, "a", "b\"");
    row->bytes = 2e9;
    row->hot = true;
}

static void lines_carry_params_bandwidth_clock_and_driver(void **state) {
    const char *lines = run_doubling(*state, LENGTH, describe_further, EXIT_FINE);
    assert_contains(lines, "{\"row\":\"first\",\"params\":{\"cache\":\"hot\"}," TIME);
    assert_contains(lines, "{\"row\":\"second\",\"params\":{\"a\":\"b\\u0022\",\"cache\":\"hot\"},"
                           "\"metric\":\"time\",\"samples\":[125,");
    assert_contains(lines, "\"metric\":\"bandwidth\",\"value\":16,\"unit\":\"GB/s\"");
    assert_contains(lines, "\"metric\":\"clock\",\"value\":1500,\"unit\":\"MHz\"");
    assert_contains(lines, ",\"driver\":\"5.1\"}\n");
}

/* It is longer than two threads stage at once, and its odd length leaves the guard after it off a word. */
static void a_bf16_tensor_is_rounded_in_both_memories_and_keeps_its_poison(void **state) {
    (void)state;
    enum { LAST = 17 * PIECE_ELEMENTS + 100 };
    struct device device = {.memory = &memory};
    struct tensor tensor = {"x", .extents = EXTENTS(LAST + 1), .storage = &storage_bf16};
    struct error err;
    assert_int_equal(tensor_allocate(&tensor, &device, 0, &err), 0);
    tensor.host_threads = 2;
    float *values = tensor.host;
    uint16_t *stored = tensor.device;
    tensor_poison(&tensor);
    values[LAST] = 1 + 0x1.1p-8f;
    assert_false(upload_guards(&tensor, &device, &err) || upload_elements(&tensor, &device, &err));
    assert_near(values[LAST], 1 + 0x1p-7, 0);
    assert_int_equal(stored[LAST], 0x3f81);

    stored[LAST - 1] = 0xc000;
    assert_false(download_guards(&tensor, &device, &err) || download_elements(&tensor, &device, &err));
    assert_near(values[LAST - 1], -2, 0);
    assert_true(tensor_is_poison(&tensor, LAST - 2));
    assert_null(tensor_broken_guard(&tensor));
    stored[LAST + 1] = 0;
    assert_int_equal(download_guards(&tensor, &device, &err), 0);
    assert_string_equal(tensor_broken_guard(&tensor), "after");
    tensor_release(&tensor, &device);
}

static void no_tolerance_admits_nan_or_infinity(void **state) {
    const double pairs[][2] = {{NAN, 1}, {1, NAN}, {INFINITY, 1}, {1, INFINITY}, {INFINITY, INFINITY}};
    struct verdict verdict = {.arena = *state};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct difference difference = {0};
        difference_add(&difference, pairs[i][0], pairs[i][1]);
        verdict_check_difference(&verdict, "y", &difference, 1e300);
        assert_int_equal(verdict.faults.count, i + 1);
    }
}

static void the_error_is_relative_in_the_l2_norm(void **state) {
    (void)state;
    struct difference difference = {0};
    assert_near(difference_relative(&difference), 0, 0);
    difference_add(&difference, 3, 3);
    difference_add(&difference, 5, 4);
    assert_near(difference_relative(&difference), 0.2, 1e-15);
}

enum { DRAWS = 20001 };

static const float *draw(struct arena *arena, void (*fill)(const struct tensor *, uint64_t), const char *name,
                         uint64_t seed) {
    const struct tensor tensor = {.name = name, .host = ARENA_ARRAY(arena, float, DRAWS), .count = DRAWS};
    fill(&tensor, seed);
    return tensor.host;
}

static double mean_product(const float *a, const float *b) {
    double sum = 0;
    for (size_t i = 0; i < DRAWS; i++)
        sum += a[i] * b[i];
    return sum / DRAWS;
}

static void streams_repeat_and_are_independent(void **state) {
    const float *normal = draw(*state, random_normal, "q", 1),
                *uniform = draw(*state, random_uniform, "g", 1);
    assert_memory_equal(normal, draw(*state, random_normal, "q", 1), DRAWS * sizeof *normal);
    assert_near(mean_product(normal, normal), 1, 0.04);
    assert_near(mean_product(uniform, uniform), 1.0 / 3, 0.01);
    assert_near(mean_product(normal, uniform), 0, 0.02);
    assert_near(mean_product(normal, draw(*state, random_normal, "k", 1)), 0, 0.03);
    assert_near(mean_product(normal, draw(*state, random_normal, "q", 2)), 0, 0.03);
}

static void bf16_rounds_to_nearest_and_ties_to_even(void **state) {
    (void)state;
    assert_near(round_to_bf16(1 + 0x1p-8f), 1, 0);
    assert_near(round_to_bf16(1 + 0x1.1p-8f), 1 + 0x1p-7, 0);
    assert_near(round_to_bf16(-1 - 0x3p-8f), -1 - 0x1p-6, 0);
    assert_near(round_to_bf16(2 - 0x1p-10f), 2, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(results_come_from_the_devices_timer),
        FOLDER_TEST(poison_and_guards_reach_the_devices_memory),
        FOLDER_TEST(a_skipped_row_gives_its_reason_and_needs_no_memory),
        FOLDER_TEST(lines_carry_params_bandwidth_clock_and_driver),
        cmocka_unit_test(a_bf16_tensor_is_rounded_in_both_memories_and_keeps_its_poison),
        ARENA_TEST(no_tolerance_admits_nan_or_infinity),
        cmocka_unit_test(the_error_is_relative_in_the_l2_norm),
        ARENA_TEST(streams_repeat_and_are_independent),
        cmocka_unit_test(bf16_rounds_to_nearest_and_ties_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
