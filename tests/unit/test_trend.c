#include "noise.h"

#include "history/trend.h"

static struct trend follow(const double *costs, size_t count) {
    return trend_follow(arena, costs, count, tolerance_of(0.03, 0.03, BETTER_LOWER));
}

static char sign_at(const struct trend *trend, const double *costs, size_t now) {
    const enum verdict verdict = trend->points[now].verdict;
    char sign = (char)(verdict == VERDICT_SUSPECT ? '?' : verdict == VERDICT_FASTER ? '+' : '.');
    EACH (rise, trend) {
        if (rise->confirmed == now)
            return 'F';
        if (rise->confirmed < now && (!rise->ended || rise->ended > now) &&
            costs[now] >= rise->recovered_below)
            sign = 'S';
    }
    return sign;
}

/* A digit is that many tenths slower, and a letter from "a" that many faster. Each run is told by one sign:
 * "F" confirms a rise, "S" shows an earlier one, "?" is a suspect, "+" is faster, and "." anything else. */
static void expect(const char *levels, const char *wanted) {
    size_t count = strlen(levels);
    double *costs = ARENA_ARRAY(arena, double, count);
    char *told = arena_copy(arena, levels);
    for (size_t i = 0; i < count; i++)
        costs[i] = (levels[i] >= 'a' ? 'a' - 1 - levels[i] : levels[i] - '0') * 0.1 + (double)(i % 3) * 0.002;
    const struct trend trend = follow(costs, count);
    for (size_t i = 0; i < count; i++)
        told[i] = sign_at(&trend, costs, i);
    assert_string_equal(told, wanted);
}

TEST(a_spike_is_only_a_suspect) {
    expect("0000000000009000", "............?...");
}

TEST(a_step_fails_once_and_does_not_age_out) {
    expect("00000000222222222222222222222222222222222", "........?FSSSSSSSSSSSSSSSSSSSSSSSSSSSSSSS");
}

TEST(a_recovery_ends_it_and_is_no_gain) {
    expect("000000002222222222000000", "........?FSSSSSSSS......");
}

TEST(one_lucky_run_does_not_make_it_fail_again) {
    expect("00000000000022222022222", "............?FSSS.SSSSS");
}

TEST(a_partial_recovery_is_still_slower) {
    expect("000000000000999999111111", "............?FSSSSSSSSSS");
}

TEST(a_second_step_fails_again) {
    expect("00000000000022222244444", "............?FSSSSSFSSS");
}

TEST(losing_a_gain_is_a_slowdown) {
    expect("00000000bbbbbbbbb0000", "........+++++++++?FSS");
}

static int count_slower(double growth, double noise, bool only_gradual) {
    enum { RUNS = 60, FLAT = 40, SERIES = 300 };
    uint64_t seed = 1;
    int found = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS];
        for (int i = 0; i < RUNS; i++)
            costs[i] = (i > FLAT ? growth * (i - FLAT) : 0) + noise * random_normal(&seed);
        const struct trend trend = follow(costs, RUNS);
        const struct rise *last = trend.count ? &trend.items[trend.count - 1] : NULL;
        found += last && !last->ended && (last->gradual || !only_gradual);
    }
    return 100 * found / SERIES;
}

TEST(a_drift_too_slow_for_any_step_is_caught) {
    assert_in_range(count_slower(0.004, 0.004, true), 95, 100);
    assert_in_range(count_slower(0.09, 0.004, false), 100, 100);
}

TEST(noise_alone_is_not) {
    assert_in_range(count_slower(0, 0.02, false), 0, 1);
    assert_in_range(count_slower(0, 0.2, false), 0, 1);
}

TEST(no_point_depends_on_a_later_run_and_none_overflows) {
    enum { RUNS = 400 };
    uint64_t seed = 7;
    double costs[RUNS], level = 0;
    for (int i = 0; i < RUNS; i++)
        costs[i] = level += i < 200                  ? 0.001 * pow(1.05, i)
                            : random_below(&seed, 6) ? 0
                                                     : random_normal(&seed);
    const struct trend_point *whole = follow(costs, RUNS).points;
    for (size_t count = 1; count <= RUNS; count += 7) {
        struct trend_point then = follow(costs, count).points[count - 1];
        assert_true(then.verdict == whole[count - 1].verdict && then.since == whole[count - 1].since);
        assert_true(then.verdict != VERDICT_SUSPECT || then.since > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_is_only_a_suspect),
        cmocka_unit_test(a_step_fails_once_and_does_not_age_out),
        cmocka_unit_test(a_recovery_ends_it_and_is_no_gain),
        cmocka_unit_test(one_lucky_run_does_not_make_it_fail_again),
        cmocka_unit_test(a_partial_recovery_is_still_slower),
        cmocka_unit_test(a_second_step_fails_again),
        cmocka_unit_test(losing_a_gain_is_a_slowdown),
        cmocka_unit_test(a_drift_too_slow_for_any_step_is_caught),
        cmocka_unit_test(noise_alone_is_not),
        cmocka_unit_test(no_point_depends_on_a_later_run_and_none_overflows),
    };
    return RUN_TESTS(tests);
}
