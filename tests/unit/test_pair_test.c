#include "noise.h"

#include "judge/pair_test.h"
#include "judge/student.h"

enum { PAIRS = 12, ROWS = 200 };

TEST(students_t_agrees_with_the_printed_tables) {
    const struct {
        double chance, t;
        int freedom;
    } table[] = {{0.025, 12.706, 1}, {0.025, 4.303, 2},   {0.01, 4.541, 3},   {0.025, 2.228, 10},
                 {0.025, 2.201, 11}, {0.0005, 4.437, 11}, {0.025, 1.984, 100}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        assert_float_equal(student_critical(table[i].chance, table[i].freedom), table[i].t, 0.001);
        assert_float_equal(student_tail(table[i].t, table[i].freedom) / table[i].chance, 1, 0.002);
    }
}

/* One process in fifty is disturbed. `noise` is that of a pair's difference. */
static double process(uint64_t *seed, double noise) {
    return noise * M_SQRT1_2 * random_normal(seed) + (random_below(seed, 50) ? 0 : 0.18);
}

/* As the runner would: pairs until it is settled. */
static enum verdict measure(uint64_t *seed, double change, double noise) {
    struct tolerance tolerance = tolerance_of(0.03, 0.03, BETTER_LOWER);
    struct pair_sample samples[PAIRS];
    for (size_t count = 1;; count++) {
        samples[count - 1].base = process(seed, noise);
        samples[count - 1].head = process(seed, noise) + log1p(change);
        if (count % 2)
            continue;
        struct pair_estimate estimate = pair_estimate_of(samples, count);
        if (count == PAIRS || pair_is_settled(&estimate, tolerance))
            return pair_verdict(&estimate, tolerance, ROWS, count == PAIRS);
    }
}

static int count_of(enum verdict kind, int trials, double change, double noise) {
    uint64_t seed = 1;
    int found = 0;
    for (int i = 0; i < trials; i++)
        found += measure(&seed, change, noise) == kind;
    return found;
}

/* The worst noise is not the highest, but that at which chance alone can just reach the threshold. */
TEST(at_any_noise_about_one_run_in_a_hundred_at_most_fails_falsely) {
    const double noises[] = {0.015, 0.03, 0.06, 0.2};
    enum { RUNS = 300 };
    for (size_t i = 0; i < COUNT_OF(noises); i++)
        assert_in_range(count_of(VERDICT_SLOWER, RUNS * ROWS, 0, noises[i]), 0, 2 * RUNS / 100);
}

TEST(five_percent_is_caught_on_a_quiet_machine_and_never_passed_on_a_noisy_one) {
    assert_in_range(count_of(VERDICT_SLOWER, 1000, 0.05, 0.015), 950, 1000);
    assert_in_range(count_of(VERDICT_SAME, 1000, 0.05, 0.08), 0, 50);
    assert_in_range(count_of(VERDICT_FASTER, 1000, -0.05, 0.015), 950, 1000);
}

TEST(a_change_below_the_threshold_is_the_same_however_sure) {
    assert_in_range(count_of(VERDICT_SAME, 1000, 0.02, 0.005), 980, 1000);
}

TEST(three_pairs_decide_nothing) {
    for (int slower = 0; slower < 2; slower++) {
        struct pair_sample samples[] = {{0, slower}, {0, slower}, {0, slower}};
        struct pair_estimate estimate = pair_estimate_of(samples, 3);
        assert_int_equal(pair_verdict(&estimate, tolerance_of(0.03, 0.03, BETTER_LOWER), 1, false),
                         VERDICT_INCONCLUSIVE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t_agrees_with_the_printed_tables),
        cmocka_unit_test(at_any_noise_about_one_run_in_a_hundred_at_most_fails_falsely),
        cmocka_unit_test(five_percent_is_caught_on_a_quiet_machine_and_never_passed_on_a_noisy_one),
        cmocka_unit_test(a_change_below_the_threshold_is_the_same_however_sure),
        cmocka_unit_test(three_pairs_decide_nothing),
    };
    return RUN_TESTS(tests);
}
