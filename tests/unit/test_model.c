#include "testing.h"

#include "model/record_files.h"

static struct row result(const char *json) {
    struct row_line line;
    struct error err;
    if (row_read_result(arena, &line, json, strlen(json), &err))
        fail_msg("%s: %s", json, err.message);
    return line.row;
}

TEST(samples_give_their_median_and_quartiles) {
    struct row row = result("{\"samples\":[9,1,2,3],\"unit\":\"ms\"}");
    assert_near(row.value.value, 2.5);
    assert_near(row.q1.value, 1.75);
    assert_near(row.q3.value, 4.5);
    assert_int_equal(row.sample_count, 4);
    assert_string_equal(row.metric, "time");
}

TEST(the_unit_tells_the_direction) {
    static const struct {
        const char *unit;
        enum direction better;
    } cases[] = {{"ms", BETTER_LOWER},       {"µs", BETTER_LOWER},         {"ns/op", BETTER_LOWER},
                 {"TFLOP/s", BETTER_HIGHER}, {"tok/s/GPU", BETTER_HIGHER}, {"GFLOPS", BETTER_HIGHER},
                 {"bytes", BETTER_LOWER},    {"widgets", BETTER_UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(result(arena_printf(arena, "{\"value\":1,\"unit\":\"%s\"}", cases[i].unit)).better,
                         cases[i].better);
    assert_int_equal(result("{\"value\":1,\"unit\":\"ms\",\"better\":\"higher\"}").better, BETTER_HIGHER);
}

TEST(params_become_strings) {
    struct row row = result("{\"value\":0,\"params\":{\"n\":9007199254740993,\"p\":0.1,\"causal\":true}}");
    assert_string_equal(pairs_text(arena, &row.params), "causal=true n=9007199254740993 p=0.1");
    assert_true(row.value.known);
}

TEST(unusable_lines_are_refused_with_the_cause) {
    static const char *const cases[][2] = {
        {"{\"value\":NaN}", "finite"},
        {"{\"value\":1e999}", "overflow"},
        {"{\"value\":\"3\"}", "\"value\": must be a number"},
        {"{\"valeu\":3}", "needs \"value\""},
        {"{\"samples\":[]}", "empty"},
        {"{\"samples\":[1,null]}", "numbers only"},
        {"{\"value\":1,\"status\":\"timeout\"}", "not timeout"},
        {"{\"value\":1,\"better\":\"lowr\"}", "did you mean \"lower\""},
        {"{\"value\":1,\"params\":{\"a\":[1]}}", "\"a\" must be"},
        {"{\"value\":1,\"row\":\"\"}", "\"row\" is empty"},
        {"{\"value\":1,\"value\":2}", "duplicate"},
        {"[1]", "object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};
        assert_int_equal(
            row_read_result(arena, &(struct row_line){0}, cases[i][0], strlen(cases[i][0]), &err), -1);
        assert_mentions(err.message, cases[i][1]);
    }
}

TEST(any_value_is_written_so_that_it_reads_back_exactly) {
    for (uint64_t seed = 1; seed < 3000; seed++) {
        uint64_t bits = hash_mix(seed) & ~(UINT64_C(1) << 52); /* an even exponent is never infinity's */
        double value;
        memcpy(&value, &bits, sizeof bits);
        struct row row = {.name = "r", .value = {value, true}};
        struct text json = {.arena = arena};
        row_write(&json, &row, &(struct run_info){0});
        assert_true(result(json.bytes).value.value == row.value.value);
    }
    struct text json = {.arena = arena};
    struct row row = result("{\"samples\":[0.1,0.2]}");
    row_write(&json, &row, &(struct run_info){0});
    assert_mentions(json.bytes, "\"value\":0.15,");
}

static struct attempt attempt_at(int64_t date, enum status ending, bool interrupted, size_t rows) {
    struct attempt attempt = {.unit = "u",
                              .number = ending != STATUS_NOT_RUN,
                              .date = date,
                              .ending = ending,
                              .interrupted = interrupted};
    for (size_t i = 0; i < rows; i++)
        LIST_PUSH(
            arena, &attempt.rows,
            (struct row){
                .name = i ? "a-bwd" : "a", .metric = "value", .unit = "", .value = {(double)date, true}});
    return attempt;
}

static int64_t winner(struct attempt a, struct attempt b) {
    assert_ptr_equal(attempt_that_counts(&a, &b), attempt_that_counts(&b, &a));
    return attempt_that_counts(&a, &b)->date;
}

TEST(the_latest_attempt_that_finished_counts) {
    assert_int_equal(winner(attempt_at(1, STATUS_FAILED, false, 0), attempt_at(2, STATUS_OK, false, 2)), 2);
    assert_int_equal(winner(attempt_at(1, STATUS_OK, false, 2), attempt_at(2, STATUS_FAILED, false, 0)), 2);
    assert_int_equal(winner(attempt_at(1, STATUS_OK, false, 2), attempt_at(2, STATUS_CANCELLED, true, 1)), 1);
    assert_int_equal(winner(attempt_at(1, STATUS_FAILED, false, 0), attempt_at(2, STATUS_NOT_RUN, false, 0)),
                     1);
    assert_int_equal(
        winner(attempt_at(1, STATUS_NOT_RUN, false, 0), attempt_at(2, STATUS_CANCELLED, true, 0)), 2);
}

TEST(of_attempts_that_went_wrong_the_one_that_measured_more_counts) {
    assert_int_equal(winner(attempt_at(1, STATUS_CRASHED, false, 1), attempt_at(2, STATUS_FAILED, false, 0)),
                     1);
    assert_int_equal(winner(attempt_at(1, STATUS_FAILED, false, 0), attempt_at(2, STATUS_TIMEOUT, true, 1)),
                     2);
    assert_int_equal(
        winner(attempt_at(1, STATUS_CANCELLED, true, 1), attempt_at(2, STATUS_CANCELLED, true, 0)), 1);
}

TEST(a_rerun_counts_even_if_its_clock_is_behind) {
    struct attempt rerun = attempt_at(1, STATUS_OK, false, 2);
    rerun.job_attempt = 2;
    assert_int_equal(winner(attempt_at(5, STATUS_FAILED, false, 0), rerun), 1);
}

static struct record record_of(struct attempt attempt) {
    struct record record = {.run = {.id = "r", .date = 1000}};
    struct outcome outcome = {.unit = {.id = "u", .rows = strings_split(arena, "a,a-bwd")},
                              .attempt = attempt};
    outcome.result = attempt_status(arena, &attempt, &outcome.unit);
    LIST_PUSH(arena, &record.outcomes, outcome);
    return record;
}

static const char *stored_text(const struct record *record) {
    struct text files[RECORD_FILES];
    record_files_write(arena, files, record);
    return arena_printf(arena, "%s%s%s", text_string(&files[0]), text_string(&files[1]),
                        text_string(&files[2]));
}

TEST(uploads_merge_alike_in_either_order_and_through_the_store) {
    static const enum status endings[] = {STATUS_OK, STATUS_FAILED, STATUS_CANCELLED, STATUS_NOT_RUN};
    for (uint64_t seed = 0; seed < 2000;) {
        struct record uploads[2], merged[2];
        for (int i = 0; i < 2; i++) {
            enum status ending = endings[random_below(&seed, COUNT_OF(endings))];
            size_t rows = ending == STATUS_NOT_RUN ? 0 : random_below(&seed, 3);
            uploads[i] = record_of(attempt_at(INT64_C(1000) + i, ending, ending == STATUS_CANCELLED, rows));
        }
        for (int i = 0; i < 2; i++) {
            struct text files[RECORD_FILES];
            record_files_write(arena, files, &uploads[i]);
            assert_int_equal(record_files_read(arena, &merged[i], files, &(struct error){0}), 0);
            record_merge(arena, &merged[i], &uploads[1 - i]);
        }
        record_merge(arena, &merged[0], &uploads[0]);
        assert_string_equal(stored_text(&merged[0]), stored_text(&merged[1]));
        assert_int_equal(record_rows(arena, &merged[0]).count, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_give_their_median_and_quartiles),
        cmocka_unit_test(the_unit_tells_the_direction),
        cmocka_unit_test(params_become_strings),
        cmocka_unit_test(unusable_lines_are_refused_with_the_cause),
        cmocka_unit_test(any_value_is_written_so_that_it_reads_back_exactly),
        cmocka_unit_test(the_latest_attempt_that_finished_counts),
        cmocka_unit_test(of_attempts_that_went_wrong_the_one_that_measured_more_counts),
        cmocka_unit_test(a_rerun_counts_even_if_its_clock_is_behind),
        cmocka_unit_test(uploads_merge_alike_in_either_order_and_through_the_store),
    };
    return RUN_TESTS(tests);
}
