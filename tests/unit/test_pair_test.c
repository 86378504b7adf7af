#include "noise.h"

#include "judge/pair_test.h"
#include "judge/student.h"

enum { ROWS = 200 };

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

/* A simulated machine and change. Each is a cost, or a chance. */
struct world {
    double change;
    double noise;                    /* of a pair's difference */
    double disturbance, disturbed;   /* what a share of all processes loses */
    double iteration_noise;          /* what a median loses at most, and a best iteration does not */
    double median_change;            /* of the head's, beyond its best iteration */
    double process_change, affected; /* what a share of the head's processes loses */
    double build_bias;
};

struct trial {
    struct pair_result result;
    struct pair_sample samples[DEFAULT_BUILDS * DEFAULT_MOST_PAIRS];
    size_t count;
};

static struct pair_rules rules_for(int rows) {
    return pair_rules_of(tolerance_of(0.03, 0.03, BETTER_LOWER), 0.005 / rows);
}

static double process(uint64_t *seed, const struct world *world) {
    const double lost = random_fraction(seed) < world->disturbed ? world->disturbance : 0;
    return world->noise * M_SQRT1_2 * random_normal(seed) + lost;
}

static struct pair_sample pair_in(uint64_t *seed, const struct world *world, double bias, int build) {
    struct pair_sample sample = {.build = build};
    sample.best.base = process(seed, world);
    sample.best.head = process(seed, world) + world->change + bias;
    sample.best.head += random_fraction(seed) < world->affected ? world->process_change : 0;
    sample.value.base = sample.best.base + world->iteration_noise * random_fraction(seed);
    sample.value.head =
        sample.best.head + world->iteration_noise * random_fraction(seed) + world->median_change;
    return sample;
}

/* As the runner would. */
static void measure(struct trial *trial, uint64_t *seed, const struct world *world,
                    const struct pair_rules *rules) {
    trial->count = 0;
    trial->result.ruling = PAIRS_BUILD_AGAIN;
    for (int build = 1; trial->result.ruling == PAIRS_BUILD_AGAIN; build++) {
        const double bias = world->build_bias * random_normal(seed);
        do {
            for (int order = 0; order < 2; order++)
                trial->samples[trial->count++] = pair_in(seed, world, bias, build);
            trial->result = pair_test(trial->samples, trial->count, rules);
        } while (trial->result.ruling == PAIRS_GO_ON);
    }
}

struct tally {
    int rulings[PAIRS_INCONCLUSIVE + 1];
    size_t mean_pairs;
};

static struct tally tally_of(int trials, struct world world, struct pair_rules rules) {
    uint64_t seed = 1;
    struct tally tally = {0};
    struct trial trial;
    for (int i = 0; i < trials; i++) {
        measure(&trial, &seed, &world, &rules);
        tally.rulings[trial.result.ruling]++;
        tally.mean_pairs += trial.count;
    }
    tally.mean_pairs /= (size_t)trials;
    return tally;
}

static int of_500(enum pair_ruling ruling, struct world world) {
    return tally_of(500, world, rules_for(ROWS)).rulings[ruling];
}

/* The worst noise is not the highest, but that at which chance alone can just reach the threshold. */
TEST(at_any_noise_false_alarms_stay_within_their_chance) {
    const struct world worlds[] = {
        {.noise = 0.03, .disturbance = 0.18, .disturbed = 0.02},
        {.noise = 0.08},
        {.noise = 0.3},
        {.noise = 0.003, .disturbance = 0.4, .disturbed = 0.3},
        {.noise = 0.003, .disturbance = 0.4, .disturbed = 0.7},
    };
    for (size_t i = 0; i < COUNT_OF(worlds); i++)
        assert_in_range(tally_of(1000, worlds[i], rules_for(1)).rulings[PAIRS_SLOWER], 0, 5);
}

TEST(five_percent_is_caught_on_a_quiet_machine_and_seldom_passed_on_a_noisy_one) {
    const struct world quiet = {.change = 0.05, .noise = 0.015, .disturbance = 0.18, .disturbed = 0.02};
    assert_in_range(of_500(PAIRS_SLOWER, quiet), 490, 500);
    assert_in_range(of_500(PAIRS_SAME, (struct world){.change = 0.05, .noise = 0.08}), 0, 60);
    assert_in_range(of_500(PAIRS_FASTER, (struct world){.change = -0.05, .noise = 0.015}), 475, 500);
}

TEST(a_busy_machine_is_seen_through) {
    struct world busy = {.noise = 0.01, .disturbance = 0.4, .disturbed = 0.25, .iteration_noise = 0.3};
    assert_in_range(of_500(PAIRS_SAME, busy), 450, 500);
    busy.change = 0.05;
    assert_in_range(of_500(PAIRS_SLOWER, busy), 450, 500);
}

TEST(a_slowdown_that_spares_some_iterations_or_processes_is_caught) {
    assert_in_range(of_500(PAIRS_SLOWER, (struct world){.noise = 0.005, .median_change = 0.06}), 495, 500);
    assert_in_range(
        of_500(PAIRS_SLOWER, (struct world){.noise = 0.01, .iteration_noise = 0.3, .median_change = 0.3}),
        490, 500);
    assert_in_range(
        of_500(PAIRS_SLOWER, (struct world){.noise = 0.005, .process_change = 0.7, .affected = 0.7}), 475,
        500);
}

TEST(a_worse_best_iteration_is_no_slowdown_where_the_values_rule_one_out) {
    assert_in_range(of_500(PAIRS_SAME, (struct world){.change = 0.1, .noise = 0.005, .median_change = -0.1}),
                    500, 500);
}

TEST(a_change_below_the_threshold_is_the_same_however_sure) {
    assert_in_range(of_500(PAIRS_SAME, (struct world){.change = 0.02, .noise = 0.005}), 495, 500);
}

TEST(a_second_build_takes_out_most_of_a_builds_luck) {
    const struct world lucky = {.noise = 0.005, .build_bias = 0.02};
    struct pair_rules once = rules_for(ROWS);
    once.builds = 1;
    assert_in_range(tally_of(500, lucky, once).rulings[PAIRS_SLOWER], 20, 50);
    assert_in_range(of_500(PAIRS_SLOWER, lucky), 0, 6);
}

TEST(what_is_clear_stops_early) {
    const double changes[] = {0, 0.1, 0.7};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        assert_in_range(
            tally_of(200, (struct world){.change = changes[i], .noise = 0.005}, rules_for(1)).mean_pairs, 4,
            8);
}

TEST(a_gross_slowdown_does_not_hide_behind_noise_or_many_rows) {
    struct pair_rules rules = rules_for(100000);
    rules.most_pairs = 6;
    assert_in_range(
        tally_of(500, (struct world){.change = log(2.5), .noise = 0.3}, rules).rulings[PAIRS_SLOWER], 490,
        500);
}

TEST(three_pairs_decide_nothing_while_more_can_come) {
    const struct pair_rules rules = rules_for(1);
    for (int slower = 0; slower < 2; slower++) {
        const struct pair_sample sample = {{0, slower}, {0, slower}, 1}, samples[] = {sample, sample, sample};
        assert_int_equal(pair_test(samples, 3, &rules).ruling, PAIRS_GO_ON);
    }
}

TEST(a_judge_that_knows_of_no_more_pairs_gives_the_runners_verdict) {
    const struct pair_rules rules = rules_for(ROWS);
    struct pair_rules afterwards = rules;
    afterwards.most_pairs = 0;
    uint64_t seed = 1;
    struct trial trial;
    for (int i = 0; i < 2000; i++) {
        const double change = (i % 2 ? 0.1 : 1) * (random_fraction(&seed) - 0.3);
        const struct world world = {
            .change = change, .noise = 0.1 * random_fraction(&seed), .build_bias = 0.02};
        measure(&trial, &seed, &world, &rules);
        assert_int_equal(pair_test(trial.samples, trial.count, &afterwards).ruling, trial.result.ruling);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t_agrees_with_the_printed_tables),
        cmocka_unit_test(at_any_noise_false_alarms_stay_within_their_chance),
        cmocka_unit_test(five_percent_is_caught_on_a_quiet_machine_and_seldom_passed_on_a_noisy_one),
        cmocka_unit_test(a_busy_machine_is_seen_through),
        cmocka_unit_test(a_slowdown_that_spares_some_iterations_or_processes_is_caught),
        cmocka_unit_test(a_worse_best_iteration_is_no_slowdown_where_the_values_rule_one_out),
        cmocka_unit_test(a_change_below_the_threshold_is_the_same_however_sure),
        cmocka_unit_test(a_second_build_takes_out_most_of_a_builds_luck),
        cmocka_unit_test(what_is_clear_stops_early),
        cmocka_unit_test(a_gross_slowdown_does_not_hide_behind_noise_or_many_rows),
        cmocka_unit_test(three_pairs_decide_nothing_while_more_can_come),
        cmocka_unit_test(a_judge_that_knows_of_no_more_pairs_gives_the_runners_verdict),
    };
    return RUN_TESTS(tests);
}
