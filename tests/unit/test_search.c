#include "noise.h"

#include "judge/cost.h"
#include "search/search.h"

enum { COMMITS = 200, MOST_STEPS = 2000 };

/* A history of commits, and a machine that measures them. */
struct world {
    double costs[COMMITS + 1];
    bool is_unbuildable[COMMITS + 1];
    bool overlooks_changes; /* an incremental build leaves what was built before */
    size_t built[2];
    double noise;
    uint64_t seed;
    struct chain chain;
    struct suspect suspect;
    int processes;
};

static struct world *world_of(uint64_t seed, double noise) {
    struct world *world = ARENA_NEW(arena, struct world);
    struct strings commits = {0};
    for (int i = 0; i <= COMMITS; i++)
        LIST_PUSH(arena, &commits, arena_printf(arena, "%d", i));
    *world = (struct world){.noise = noise, .seed = seed, .chain = chain_of(arena, commits)};
    world->suspect =
        (struct suspect){.incident = {.series.better = BETTER_LOWER,
                                      .before = {1, true},
                                      .after = {1.05, true},
                                      .evidence.range = {commits.items[0], commits.items[COMMITS]}},
                         .threshold = 0.03};
    return world;
}

static void slow_down(struct world *world, int commit, double fraction) {
    for (int i = commit; i <= COMMITS; i++)
        world->costs[i] += log1p(fraction);
}

/* One process in twenty is disturbed by far more than the usual noise. */
static double process(struct world *world, size_t commit) {
    const double scale = random_below(&world->seed, 20) ? 1 : 5;
    world->processes++;
    return world->costs[commit] + scale * world->noise * random_normal(&world->seed);
}

static void serve(struct world *world, struct search *search, const struct need *need) {
    const char *commits[] = {need->base, need->head};
    double costs[2];
    for (int side = 0; side < 2; side++) {
        const size_t place = chain_place(&world->chain, commits[side]);
        if (world->is_unbuildable[place]) {
            search_add_unfit(search, commits[side], "setup failed");
            return;
        }
        if (need->needs_clean || !world->overlooks_changes)
            world->built[side] = place;
        costs[side] = process(world, world->built[side]);
    }
    search_add_pair(search, need, (struct pair_sample){{costs[0], costs[1]}, {costs[0], costs[1]}, 0});
}

static const struct evidence *work_for(struct world *world, int pairs) {
    struct search search = {arena, &world->suspect, &world->chain, true};
    for (struct need need = search_advance(&search); need.base && pairs--; need = search_advance(&search))
        serve(world, &search, &need);
    return &world->suspect.incident.evidence;
}

static const char *culprits_of(struct world *world) {
    const struct evidence *evidence = work_for(world, MOST_STEPS);
    struct strings names = {0};
    assert_false(evidence->unfinished);
    for (size_t place = 0; place <= COMMITS; place++)
        EACH (culprit, &evidence->culprits)
            if (chain_place(&world->chain, culprit->commits.items[0]) == place)
                LIST_PUSH(arena, &names, strings_join(arena, &culprit->commits, "+"));
    return strings_join(arena, &names, " ");
}

TEST(each_commit_can_be_named) {
    for (int commit = 1; commit <= COMMITS; commit++) {
        struct world *world = world_of(1, 0);
        slow_down(world, commit, 0.1);
        assert_string_equal(culprits_of(world), arena_printf(arena, "%d", commit));
    }
}

TEST(a_build_that_overlooks_changes_only_delays_the_search) {
    for (int commit = 7; commit <= COMMITS; commit += 19) {
        struct world *world = world_of(1, 0.002);
        world->overlooks_changes = true;
        slow_down(world, commit, 0.1);
        assert_string_equal(culprits_of(world), arena_printf(arena, "%d", commit));
    }
}

TEST(commits_that_do_not_build_are_named_with_the_first_that_does) {
    struct world *world = world_of(1, 0);
    slow_down(world, 101, 0.1);
    world->is_unbuildable[100] = world->is_unbuildable[101] = world->is_unbuildable[150] = true;
    assert_string_equal(culprits_of(world), "100+101+102");
}

TEST(three_culprits_are_found_in_any_order_of_size) {
    const double sizes[][3] = {{0.05, 0.1, 0.5}, {0.5, 0.05, 0.1}, {0.1, 0.5, 0.05}, {0.08, 0.08, 0.08}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct world *world = world_of(1, 0.002);
        slow_down(world, 20, sizes[i][0]);
        slow_down(world, 21, sizes[i][1]);
        slow_down(world, 170, sizes[i][2]);
        assert_string_equal(culprits_of(world), "20 21 170");
    }
}

TEST(a_small_step_does_not_hide_the_culprit) {
    for (int tenths = 5; tenths < 30; tenths += 4) {
        struct world *world = world_of(1, 0.001);
        slow_down(world, 40, tenths / 1000.0);
        slow_down(world, 120, 0.08);
        assert_string_equal(culprits_of(world), "120");
    }
}

TEST(a_drift_is_confirmed_and_has_no_culprit) {
    struct world *world = world_of(1, 0.002);
    for (int commit = 1; commit <= COMMITS; commit++)
        slow_down(world, commit, 0.0005);
    assert_string_equal(culprits_of(world), "");
    assert_int_equal(world->suspect.incident.evidence.ruling, RULING_CONFIRMED);
    assert_non_null(strstr(world->suspect.incident.evidence.reason, "several may share it"));
}

TEST(a_search_that_stops_leaves_a_range_and_goes_on_from_its_file) {
    struct world *world = world_of(1, 0);
    slow_down(world, 77, 0.1);
    const struct evidence *evidence = work_for(world, 17);
    const size_t good = chain_place(&world->chain, evidence->left.good);
    const size_t bad = chain_place(&world->chain, evidence->left.bad);
    assert_true(evidence->unfinished && !evidence->culprits.count);
    assert_true(good < 77 && bad >= 77 && bad - good < COMMITS);

    struct text json = {.arena = arena};
    struct evidence read = {0};
    codec_write(&json, NULL, &evidence_schema, evidence, ONE_LINE);
    assert_int_equal(
        codec_read(arena, NULL, &evidence_schema, &read, json.bytes, json.length, &(struct error){0}), 0);
    world->suspect.incident.evidence = read;
    struct world *unbroken = world_of(1, 0);
    slow_down(unbroken, 77, 0.1);
    assert_string_equal(culprits_of(world), culprits_of(unbroken));
    assert_int_equal(world->processes, unbroken->processes);
}

TEST(under_noise_it_is_mostly_right_and_names_no_innocent) {
    enum { TRIALS = 300 };
    const double sizes[] = {0, 0.05, 0.1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int right = 0, innocents = 0;
        for (uint64_t seed = 1; seed <= TRIALS; seed++) {
            struct world *world = world_of(seed, 0.02);
            const int commit = 1 + (int)random_below(&world->seed, COMMITS);
            slow_down(world, commit, sizes[i]);
            const char *found = culprits_of(world),
                       *wanted = sizes[i] > 0 ? arena_printf(arena, "%d", commit) : "";
            right += text_equal(found, wanted);
            innocents += *found && !text_equal(found, wanted);
        }
        assert_in_range(right, 85 * TRIALS / 100, TRIALS);
        assert_in_range(innocents, 0, TRIALS / 100);
    }
}

TEST(a_nominee_that_looks_no_slower_costs_one_pair) {
    struct world *world = world_of(1, 0);
    world->suspect.suspicion = SUSPICION_NOMINEE;
    assert_int_equal(work_for(world, MOST_STEPS)->ruling, RULING_CLEARED);
    assert_int_equal(world->processes, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_commit_can_be_named),
        cmocka_unit_test(a_build_that_overlooks_changes_only_delays_the_search),
        cmocka_unit_test(commits_that_do_not_build_are_named_with_the_first_that_does),
        cmocka_unit_test(three_culprits_are_found_in_any_order_of_size),
        cmocka_unit_test(a_small_step_does_not_hide_the_culprit),
        cmocka_unit_test(a_drift_is_confirmed_and_has_no_culprit),
        cmocka_unit_test(a_search_that_stops_leaves_a_range_and_goes_on_from_its_file),
        cmocka_unit_test(under_noise_it_is_mostly_right_and_names_no_innocent),
        cmocka_unit_test(a_nominee_that_looks_no_slower_costs_one_pair),
    };
    return RUN_TESTS(tests);
}
