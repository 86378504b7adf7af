/* Directions, and values that are no measurement. */
#include "testing.h"

#include <math.h>

#include "model/impossible_value.h"

static void expect_direction(const char *metric, const char *unit, enum direction wanted) {
    enum direction found = metric_direction(metric, unit);
    if (found != wanted)
        fail_msg("%s in \"%s\" is \"%s\", not \"%s\"", metric, unit, direction_names[found],
                 direction_names[wanted]);
}

/* "time" is what a result line's metric is called by default, and it must not sway a unit. */
static void expect_of_units(const char *list, enum direction wanted) {
    struct strings units = strings_split(arena, list);
    EACH (unit, &units) {
        expect_direction("time", *unit, wanted);
        expect_direction("value", *unit, wanted);
    }
}

static void expect_of_names(const char *list, const char *unit, enum direction wanted) {
    struct strings names = strings_split(arena, list);
    EACH (name, &names)
        expect_direction(*name, unit, wanted);
}

TEST(less_of_a_cost_is_better) {
    expect_of_units(
        "cycles, Mcycles, GPU cycles, clock cycles, cycles/byte, cycles per element, ticks, instructions, "
        "instr, insns/op, B, bytes, Bytes, kB, KB, KiB, MB, MiB, GB, GiB, TB, megabytes, bits, B/op, "
        "bytes/sample, MB/token, peak MB, allocs, allocs/op, allocations, cache misses, "
        "L1-dcache-load-misses, misses/cycle, page faults, J, mJ, µJ, kJ, joules, J/token, W, mW, watts, "
        "kWh, registers, regs/thread, spills, bank conflicts, CPI",
        BETTER_LOWER);
}

TEST(more_of_a_gain_is_better) {
    expect_of_units(
        "x, X, ×, speedup, speed-up, IPC, instructions/cycle, B/cycle, FLOP/cycle, bytes per clock, tok/J, "
        "GFLOPS/W, TFLOPS/GPU, MB/s, allocs/s",
        BETTER_HIGHER);
}

TEST(an_unclear_unit_has_no_direction) {
    expect_of_units(
        "widgets, %, ratio, count, flag, units, dB, score, items, MBs, free bytes, FLOP/B, /, per",
        BETTER_UNKNOWN);
}

TEST(with_no_unit_the_names_last_noun_decides) {
    expect_of_names(
        "time, walltime, latency, p99_latency, latency_p99, AvgLatency, latency_ms, compile_time_s, "
        "time_to_first_token, time_per_token, memory, peak_memory, peakMemory, max_memory_allocated, "
        "memory_usage, cycles, cache_miss_rate, energy, throughput_loss",
        "", BETTER_LOWER);
    expect_of_names("throughput, memory_bandwidth, tflops, tokens_per_second, bytes_per_second, speedup, "
                    "latency_speedup, speedup_vs_torch, hit_rate, accuracy",
                    "", BETTER_HIGHER);
    expect_of_names(
        "value, B, W, batch_size, num_warps, free_memory, memory_saved, memory_utilization, GB_s, "
        "byte_rate, threads, gpus",
        "", BETTER_UNKNOWN);
}

TEST(a_name_decides_for_a_ratio_but_never_against_a_unit) {
    expect_of_names("slowdown, overhead", "x", BETTER_LOWER);
    expect_of_names("overhead, miss_rate", "%", BETTER_LOWER);
    expect_of_names("occupancy, hit_rate", "%", BETTER_HIGHER);
    expect_of_names("memory, latency", "x", BETTER_UNKNOWN);
    expect_of_names("memory, latency", "%", BETTER_UNKNOWN);
    expect_direction("allocations", "count", BETTER_LOWER);
    expect_direction("throughput", "ms", BETTER_LOWER);
    expect_direction("latency", "widgets", BETTER_UNKNOWN);
}

TEST(a_direction_does_not_rename_a_stored_series) {
    struct strings units = strings_split(arena, "cycles, MB, B/op, x, tok/J, instructions/cycle, TFLOPS/GPU");
    EACH (unit, &units)
        assert_string_equal(unit_metric(*unit), "value");
    assert_string_equal(unit_metric("ns/op"), "time");
    assert_string_equal(unit_metric("MB/s"), "throughput");
}

static struct row checked(const char *fields) {
    const char *json = arena_printf(arena, "{%s}", fields);
    struct row_line line;
    assert_int_equal(row_read_result(arena, &line, json, strlen(json), &(struct error){0}), 0);
    bool failed = row_fail_if_impossible(arena, &line.row);
    assert_int_equal(failed, line.row.status == STATUS_FAILED);
    assert_int_equal(failed, !line.row.value.known);
    return line.row;
}

TEST(a_time_must_be_positive_and_a_rate_not_negative) {
    static const struct {
        const char *fields;
        enum status status;
    } cases[] = {
        {"\"value\":0,\"unit\":\"ms\"", STATUS_FAILED},
        {"\"value\":0", STATUS_FAILED},
        {"\"samples\":[0,0,1],\"unit\":\"ns/op\",\"metric\":\"forward\"", STATUS_FAILED},
        {"\"value\":-1,\"metric\":\"latency\"", STATUS_FAILED},
        {"\"value\":-1,\"unit\":\"TFLOPS\"", STATUS_FAILED},
        {"\"value\":-1,\"unit\":\"us\",\"metric\":\"idle\"", STATUS_FAILED},
        {"\"value\":0,\"unit\":\"us\",\"metric\":\"idle\"", STATUS_OK},
        {"\"value\":0,\"unit\":\"ms\",\"metric\":\"stddev\"", STATUS_OK},
        {"\"value\":1e-300,\"unit\":\"s\"", STATUS_OK},
        {"\"value\":0,\"unit\":\"TFLOPS\"", STATUS_OK},
        {"\"value\":0,\"unit\":\"allocs/op\"", STATUS_OK},
        {"\"value\":0,\"better\":\"higher\"", STATUS_OK},
        {"\"value\":-5,\"unit\":\"%\",\"metric\":\"gain\"", STATUS_OK},
        {"\"value\":0,\"unit\":\"ms\",\"status\":\"incorrect\"", STATUS_INCORRECT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (checked(cases[i].fields).status != cases[i].status)
            fail_msg("%s is not %s", cases[i].fields, status_names[cases[i].status]);
    assert_mentions(checked("\"value\":-2.5,\"unit\":\"ms\"").reason, "its time is -2.5 ms");
}

TEST(times_rates_and_sizes_convert) {
    const struct {
        const char *from, *to;
        double factor;
    } table[] = {
        {"us", "ms", 1e-3},
        {"ns/op", "us/op", 1e-3},
        {"MB/s", "GB/s", 1e-3},
        {"GiB/s", "MB/s", 1073.741824},
        {"GFLOPS", "TFLOP/s", 1e-3},
        {"TFLOPS/s", "GFlop/s", 1e3},
        {"ops/s", "ops/ms", 1e-3},
        {"TOPS", "Gop/s", 1e3},
        {"Mtok/s", "tokens per second", 1e6},
        {"Gbps", "MB/s", 125},
        {"GBps", "GB / s", 1},
        {"tok/s/GPU", "ktok/min/GPU", 0.06},
        {"frames/s", "frames/ms", 1e-3},
        {"MiB", "GiB", 1 / 1024.0},
        {"bytes", "MB", 1e-6},
        {"KB/op", "B/op", 1e3},
        {"ns/B", "ms/MB", 1},
        {"mJ", "J", 1e-3},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        double there = unit_factor(table[i].from, table[i].to),
               back = unit_factor(table[i].to, table[i].from);
        if (fabs(there / table[i].factor - 1) > 1e-12 || fabs(there * back - 1) > 1e-12)
            fail_msg("%s to %s is %g, and back %g", table[i].from, table[i].to, there, back);
    }
    assert_true(unit_convert(2500, "MB/s", "GB/s") == 2.5);
    assert_true(unit_convert(3, "us/op", "ms") == 0.003);
}

TEST(different_things_do_not_convert) {
    const char *const table[][2] = {
        {"GB/s", "GB"},         {"GB/s", "TFLOPS"}, {"tok/s", "req/s"}, {"ms", "ms/op"},
        {"tok/s", "tok/s/GPU"}, {"mb/s", "MB/s"},   {"Gb/s", "GB/s"},   {"mB", "B"},
        {"GFLOP", "GFLOPS"},    {"ops/s", "s/op"},  {"", "ms"},         {NULL, "B"}};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (unit_factor(table[i][0], table[i][1]) != 0)
            fail_msg("%s converts to %s", table[i][0], table[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(less_of_a_cost_is_better),
        cmocka_unit_test(more_of_a_gain_is_better),
        cmocka_unit_test(an_unclear_unit_has_no_direction),
        cmocka_unit_test(with_no_unit_the_names_last_noun_decides),
        cmocka_unit_test(a_name_decides_for_a_ratio_but_never_against_a_unit),
        cmocka_unit_test(a_direction_does_not_rename_a_stored_series),
        cmocka_unit_test(a_time_must_be_positive_and_a_rate_not_negative),
        cmocka_unit_test(times_rates_and_sizes_convert),
        cmocka_unit_test(different_things_do_not_convert),
    };
    return RUN_TESTS(tests);
}
