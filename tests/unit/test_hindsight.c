#include "noise.h"

#include <stdlib.h>

#include "history/hindsight.h"

enum { RUNS = 200, SERIES = 100 };

static struct level_changes fit(const double *costs, size_t count) {
    return hindsight_fit(arena, costs, count, tolerance_of(0.03, 0.03, BETTER_LOWER));
}

/* "10x4 12" is four runs of 10 and one of 12. Each change is told with its first run, counted from 1. */
static void expect(const char *values, const char *wanted) {
    double costs[RUNS];
    size_t count = 0;
    for (char *end; *values; values = end) {
        const double cost = log(strtod(values, &end));
        for (long repeats = *end == 'x' ? strtol(end + 1, &end, 10) : 1; repeats; repeats--)
            costs[count++] = cost;
    }
    const struct level_changes changes = fit(costs, count);
    struct strings told = {0};
    EACH (change, &changes)
        LIST_PUSH(arena, &told,
                  arena_printf(arena, "%+.1f%% %s %zu", 100 * expm1(change->after - change->before),
                               change->gradual ? "from" : "at", change->since + 1));
    assert_string_equal(strings_join(arena, &told, ", "), wanted);
}

TEST(each_step_has_its_own_size) {
    expect("10x4 12x4 15x2", "+20.0% at 5, +25.0% at 9");
    expect("10x4 12x2 7x4", "+20.0% at 5, -41.7% at 7");
    expect("10x10 12x10 10x10", "+20.0% at 11, -16.7% at 21");
    expect("20x7 21x2 2.2x10 2.05x2", "+5.0% at 8, -89.5% at 10, -6.8% at 20");
    expect("10x10 20x2 10x10", "+100.0% at 11, -50.0% at 13");
}

TEST(one_run_is_no_level) {
    expect("10x10 12 20 12x4", "+20.0% at 11");
    expect("10x10 20 10x4", "");
    expect("10x10 20 30 10x4", "");
    expect("20 10x10 20", "");
    expect("10 20", "");
    expect("10", "");
}

TEST(a_step_within_the_tolerance_is_not_added_to_the_next) {
    expect("10x20 10.25x20 20.5x20", "+100.0% at 41");
}

TEST(a_run_between_two_levels_is_in_the_range) {
    const double costs[] = {0, 0, 0, 0, 0, 0.2, 0.5, 0.5, 0.5, 0.5};
    const struct level_changes changes = fit(costs, COUNT_OF(costs));
    assert_int_equal(changes.count, 1);
    assert_int_equal(changes.items[0].last_before, 4);
    assert_int_equal(changes.items[0].first_after, 6);
}

TEST(a_drift_is_one_change_however_long_or_steep) {
    static const double slopes[] = {0.01, 0.09, -0.01};
    for (size_t kind = 0; kind < COUNT_OF(slopes); kind++)
        for (size_t length = 7; length <= 80; length += 6)
            for (size_t rest = 0; rest <= 20; rest += 20) {
                double costs[RUNS] = {0};
                for (size_t i = 10; i < 10 + length + rest; i++)
                    costs[i] = slopes[kind] * fmin((double)i - 9, (double)length);
                const struct level_changes changes = fit(costs, 10 + length + rest);
                assert_int_equal(changes.count, 1);
                assert_true(changes.items[0].gradual);
                const double size = changes.items[0].after - changes.items[0].before;
                assert_true(fabs(size / (slopes[kind] * (double)length) - 1) < 0.1);
            }
}

TEST(a_step_in_the_middle_of_a_drift_is_told_apart) {
    double costs[60];
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        costs[i] = 0.005 * (double)i + (i >= 30 ? 0.2 : 0);
    const struct level_changes changes = fit(costs, COUNT_OF(costs));
    assert_int_equal(changes.count, 3);
    assert_false(changes.items[1].gradual);
    assert_int_equal(changes.items[1].since, 30);
}

/* One run in thirty is a spike. */
static void fill_with_noise(double *costs, double deviation, uint64_t *seed) {
    for (size_t i = 0; i < RUNS; i++)
        costs[i] = deviation * random_normal(seed) + (random_below(seed, 30) ? 0 : random_fraction(seed));
}

TEST(noise_and_spikes_are_seldom_a_change) {
    uint64_t seed = 1;
    size_t with_changes = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS];
        fill_with_noise(costs, series % 2 ? 0.01 : 0.05, &seed);
        with_changes += fit(costs, RUNS).count > 0;
    }
    assert_in_range(with_changes, 0, SERIES / 10);
}

TEST(planted_steps_are_found_with_their_sizes_and_ranges) {
    enum { STEPS = 4 };
    uint64_t seed = 2;
    size_t found = 0, told = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS], sizes[STEPS];
        size_t runs[STEPS];
        fill_with_noise(costs, 0.015, &seed);
        for (size_t step = 0; step < STEPS; step++) {
            runs[step] = 20 + 40 * step + random_below(&seed, 30);
            sizes[step] = (0.06 + 0.2 * random_fraction(&seed)) * (random_below(&seed, 2) ? 1 : -1);
            for (size_t i = runs[step]; i < RUNS; i++)
                costs[i] += sizes[step];
        }
        const struct level_changes changes = fit(costs, RUNS);
        told += changes.count;
        EACH (change, &changes)
            for (size_t step = 0; step < STEPS; step++)
                found += !change->gradual && change->last_before < runs[step] &&
                         runs[step] <= change->first_after &&
                         fabs(change->after - change->before - sizes[step]) < 0.025;
    }
    assert_in_range(found, SERIES * STEPS * 95 / 100, SERIES * STEPS);
    assert_in_range(told, found, SERIES * STEPS * 105 / 100);
}

TEST(a_noisy_drift_is_told_as_one) {
    uint64_t seed = 3;
    size_t right = 0;
    for (int series = 0; series < SERIES; series++) {
        double costs[RUNS];
        fill_with_noise(costs, 0.01, &seed);
        for (size_t i = 80; i < RUNS; i++)
            costs[i] += 0.005 * fmin((double)i - 79, 40);
        const struct level_changes changes = fit(costs, RUNS);
        right += changes.count == 1 && changes.items[0].gradual &&
                 fabs(changes.items[0].after - changes.items[0].before - 0.2) < 0.03;
    }
    assert_in_range(right, SERIES * 85 / 100, SERIES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_has_its_own_size),
        cmocka_unit_test(one_run_is_no_level),
        cmocka_unit_test(a_step_within_the_tolerance_is_not_added_to_the_next),
        cmocka_unit_test(a_run_between_two_levels_is_in_the_range),
        cmocka_unit_test(a_drift_is_one_change_however_long_or_steep),
        cmocka_unit_test(a_step_in_the_middle_of_a_drift_is_told_apart),
        cmocka_unit_test(noise_and_spikes_are_seldom_a_change),
        cmocka_unit_test(planted_steps_are_found_with_their_sizes_and_ranges),
        cmocka_unit_test(a_noisy_drift_is_told_as_one),
    };
    return RUN_TESTS(tests);
}
