#include "testing.h"

#include "actions/matrix.h"
#include "base/map.h"
#include "base/quantity.h"
#include "plan/shards.h"

static void add_suite(struct workload *workload, uint64_t *seed, const char *platform, const char *suite,
                      size_t variants) {
    LIST_PUSH(arena, &workload->fixtures,
              (struct fixture){suite, platform, .setup_estimate_seconds = (double)random_below(seed, 900)});
    for (size_t variant = 0; variant < variants; variant++)
        for (size_t point = 1 + random_below(seed, 3); point > 0; point--) {
            bool huge = random_below(seed, 60) == 0;
            struct unit unit = {.key = {NULL, suite, platform, arena_printf(arena, "v%zu", variant)},
                                .estimate_seconds = 1 + (double)random_below(seed, huge            ? 40000
                                                                                   : variants > 20 ? 600
                                                                                                   : 12000),
                                .timeout_seconds = (double)random_below(seed, 3) * 5000,
                                .skip = random_below(seed, 20) ? NULL : "parked"};
            unit.estimate_seconds = unit.skip ? 0 : unit.estimate_seconds;
            pairs_set(arena, &unit.key.params, "n", arena_printf(arena, "%zu", point));
            unit.key.id = unit_id(arena, &unit.key);
            LIST_PUSH(arena, &workload->units, unit);
        }
}

static struct workload random_workload(uint64_t seed) {
    struct workload workload = {.scheduler = github_scheduler};
    size_t variants = random_below(&seed, 3) ? 1 + random_below(&seed, 4) : 120;
    for (size_t left = 1 + random_below(&seed, 3); left > 0; left--) {
        struct platform platform = {arena_printf(arena, "p%zu", left), .job_limit = 6 * HOUR,
                                    .max_shards =
                                        random_below(&seed, 2) ? 0 : 1 + (int)random_below(&seed, 5)};
        LIST_PUSH(arena, &platform.sites, (struct site){0});
        LIST_PUSH(arena, &workload.platforms, platform);
        add_suite(&workload, &seed, platform.name, "a", variants);
        if (random_below(&seed, 2))
            add_suite(&workload, &seed, platform.name, "b", 2);
    }
    return workload;
}

static void check_shard(const struct shard *shard, struct map *placed) {
    size_t running = 0;
    EACH (unit, &shard->units) {
        assert_true(map_add(placed, unit->key.id, unit));
        assert_string_equal(unit->key.platform, shard->platform);
        running += !unit->skip;
    }
    assert_true(shard->units.count > 0);
    assert_true(shard->estimate_seconds <= shard->deadline_seconds || running == 1);
    assert_true(shard->deadline_seconds <= shard->budget_seconds);
    assert_true(shard->timeout_minutes * MINUTE >= shard->deadline_seconds + 18 * MINUTE);
    assert_true(shard->timeout_minutes <= 360);
}

TEST(each_unit_is_placed_once_in_a_job_that_holds_it) {
    size_t at_the_limit = 0;
    for (uint64_t round = 0; round < 40; round++) {
        struct workload workload = random_workload(round << 32);
        struct shards shards = {0};
        struct map placed = {.arena = arena}, ids = {.arena = arena};
        assert_int_equal(shards_cut(arena, &shards, &workload, &(struct error){0}), 0);
        assert_true(shards.count <= github_scheduler.most_jobs);
        at_the_limit += shards.count == github_scheduler.most_jobs;
        EACH (shard, &shards) {
            assert_true(map_add(&ids, shard->id, shard));
            check_shard(shard, &placed);
        }
        assert_int_equal(placed.count, workload.units.count);
    }
    assert_true(at_the_limit > 0); /* or the sharing of jobs went untested */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_unit_is_placed_once_in_a_job_that_holds_it),
    };
    return RUN_TESTS(tests);
}
