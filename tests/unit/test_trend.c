#include "noise.h"

#include "history/trend.h"

#define TOLERANCE tolerance_of(0.03, 0.03, BETTER_LOWER)

static struct trend follow(const double *costs, size_t count) {
    return trend_follow(arena, costs, count, TOLERANCE);
}

/* A digit is that many tenths slower, and a letter from "a" that many faster. */
static double *costs_of(const char *levels) {
    double *costs = ARENA_ARRAY(arena, double, strlen(levels));
    for (size_t i = 0; levels[i]; i++)
        costs[i] = (levels[i] >= 'a' ? 'a' - 1 - levels[i] : levels[i] - '0') * 0.1 + (double)(i % 3) * 0.002;
    return costs;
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

/* Each run is told by one sign: "F" confirms a rise, "S" shows an earlier one, "?" is a suspect, "+" is
 * faster, and "." anything else. */
static void expect(const char *levels, const char *wanted) {
    size_t count = strlen(levels);
    const double *costs = costs_of(levels);
    char *told = arena_copy(arena, levels);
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
    expect("00000000bbbbbbbbbb0000", "........++++++++++?FSS");
}

TEST(losing_a_brief_gain_takes_a_week) {
    expect("00000000bbb00000000", "........+++??????FS");
}

TEST(a_small_step_needs_a_third_run) {
    expect("0000000011111", "........??FSS");
}

TEST(two_steps_on_two_runs_are_two_rises) {
    expect("000000000000255555", "............?FFSSS");
}

TEST(a_spell_like_an_earlier_one_does_not_fail) {
    expect("000000000000222000000000022220000", "............?FS..........????....");
}

TEST(a_slowdown_that_lands_again_fails_within_a_week) {
    expect("0000000000002220022222222", "............?FS..??????FS");
    expect("0000000000001110011111111", "............??F..??????FS");
}

TEST(a_stored_rise_recovers_when_the_followed_one_does) {
    const char *levels = "00000000222222022200000";
    const double *costs = costs_of(levels);
    const struct trend trend = follow(costs, strlen(levels));
    assert_int_equal(trend.count, 1);
    assert_int_equal(trend.items[0].ended, 19);
    assert_int_equal(trend_recovery(costs, strlen(levels), &trend.items[0]), 19);
}

/* Its `since` is 0 if there is none. */
static struct nominee nominee_of(const double *costs, size_t count, size_t first_unchecked) {
    const struct trend trend = follow(costs, count);
    struct nominee nominee = {0};
    const bool is_nominated = trend_nominate(&trend, costs, count, first_unchecked, TOLERANCE, &nominee);
    assert_int_equal(is_nominated, nominee.since != 0);
    return nominee;
}

static struct nominee nominate(const char *levels, size_t first_unchecked) {
    return nominee_of(costs_of(levels), strlen(levels), first_unchecked);
}

TEST(one_slow_run_is_nominated_with_its_levels) {
    const struct nominee nominee = nominate("0000000001", 0);
    assert_int_equal(nominee.since, 9);
    assert_near(nominee.before, 0.002);
    assert_near(nominee.after, 0.1);
}

TEST(a_nominee_is_stronger_the_larger_and_older_it_is) {
    const double strength = nominate("0000000001", 0).strength;
    assert_true(nominate("0000000002", 0).strength > strength);
    assert_true(nominate("00000000011", 0).strength > strength);
    assert_int_equal(nominate("00000000011", 0).since, 9);
}

TEST(what_is_flat_gone_faster_or_too_new_is_not_nominated) {
    const char *const all[] = {"", "0", "002", "0000000000", "00000000010", "000000000110", "000000000b"};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        assert_int_equal(nominate(all[i], 0).since, 0);
}

TEST(a_confirmed_rise_is_not_nominated_but_a_step_on_it_is) {
    assert_int_equal(nominate("00000000022", 0).since, 0);
    assert_int_equal(nominate("000000000222", 0).since, 0);
    const struct nominee nominee = nominate("0000000002223", 0);
    assert_int_equal(nominee.since, 12);
    assert_true(nominee.before >= 0.2);
}

TEST(no_nominee_begins_in_runs_that_pairs_have_cleared) {
    assert_int_equal(nominate("00000000011", 10).since, 10);
    assert_int_equal(nominate("00000000011", 11).since, 0);
}

TEST(a_gain_that_is_partly_lost_is_nominated) {
    const struct nominee nominee = nominate("00000000eeeeed", 0);
    assert_int_equal(nominee.since, 13);
    assert_true(nominee.before < -0.49);
}

TEST(earlier_steps_do_not_hide_a_nominee_once_the_series_is_calm) {
    assert_int_equal(nominate("0000130000001", 0).since, 12);
}

TEST(one_disturbed_run_does_not_hide_a_nominee_in_a_young_series) {
    assert_int_equal(nominate("004007", 0).since, 5);
}

TEST(a_suspect_that_began_in_the_first_runs_is_nominated) {
    assert_int_equal(nominate("0077", 0).since, 2);
    assert_int_equal(nominate("0777", 0).since, 1);
    assert_int_equal(nominate("0700", 0).since, 0);
}

TEST(a_series_with_no_noise_has_a_finite_strength) {
    const double costs[] = {1, 1, 1, 1, 1, 1.05};
    const struct nominee nominee = nominee_of(costs, 6, 0);
    assert_true(nominee.since == 5 && isfinite(nominee.strength));
}

static int count_nominated(double step) {
    enum { RUNS = 44, FLAT = 40, SERIES = 500 };
    uint64_t seed = 3;
    int found = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS];
        for (int i = 0; i < RUNS; i++)
            costs[i] = (i >= FLAT ? step : 0) + 0.02 * random_normal(&seed);
        found += nominee_of(costs, RUNS, 0).since || follow(costs, RUNS).count;
    }
    return 100 * found / SERIES;
}

TEST(a_faint_rise_is_mostly_nominated_and_noise_seldom) {
    assert_in_range(count_nominated(0.05), 75, 100);
    assert_in_range(count_nominated(0), 0, 5);
}

static int count_slower(double growth, double noise, bool only_gradual) {
    enum { RUNS = 65, FLAT = 40, SERIES = 300 };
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

static size_t count_rises_in_noise(double noise) {
    enum { RUNS = 100, SERIES = 200 };
    uint64_t seed = 5;
    size_t rises = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS];
        for (int i = 0; i < RUNS; i++)
            costs[i] = noise * random_normal(&seed);
        rises += follow(costs, RUNS).count;
    }
    return rises;
}

TEST(noise_alone_rises_under_once_in_1000_runs) {
    assert_in_range(count_rises_in_noise(0.02), 0, 2);
    assert_in_range(count_rises_in_noise(0.2), 0, 19);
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
        cmocka_unit_test(losing_a_brief_gain_takes_a_week),
        cmocka_unit_test(a_small_step_needs_a_third_run),
        cmocka_unit_test(two_steps_on_two_runs_are_two_rises),
        cmocka_unit_test(a_spell_like_an_earlier_one_does_not_fail),
        cmocka_unit_test(a_slowdown_that_lands_again_fails_within_a_week),
        cmocka_unit_test(a_stored_rise_recovers_when_the_followed_one_does),
        cmocka_unit_test(one_slow_run_is_nominated_with_its_levels),
        cmocka_unit_test(a_nominee_is_stronger_the_larger_and_older_it_is),
        cmocka_unit_test(what_is_flat_gone_faster_or_too_new_is_not_nominated),
        cmocka_unit_test(a_confirmed_rise_is_not_nominated_but_a_step_on_it_is),
        cmocka_unit_test(no_nominee_begins_in_runs_that_pairs_have_cleared),
        cmocka_unit_test(a_gain_that_is_partly_lost_is_nominated),
        cmocka_unit_test(earlier_steps_do_not_hide_a_nominee_once_the_series_is_calm),
        cmocka_unit_test(one_disturbed_run_does_not_hide_a_nominee_in_a_young_series),
        cmocka_unit_test(a_suspect_that_began_in_the_first_runs_is_nominated),
        cmocka_unit_test(a_series_with_no_noise_has_a_finite_strength),
        cmocka_unit_test(a_faint_rise_is_mostly_nominated_and_noise_seldom),
        cmocka_unit_test(a_drift_too_slow_for_any_step_is_caught),
        cmocka_unit_test(noise_alone_rises_under_once_in_1000_runs),
        cmocka_unit_test(no_point_depends_on_a_later_run_and_none_overflows),
    };
    return RUN_TESTS(tests);
}
