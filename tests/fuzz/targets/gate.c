/* The files that steer a gate. What is accepted is also put to use, on a small fleet. */
#include <math.h>

#include "../properties.h"
#include "gate/files.h"
#include "judge/fleet.h"
#include "targets.h"

static struct run_index fleet_of(struct arena *arena, size_t nodes) {
    static const char *const names[] = {"mem-bw/h2d_bw", "mem-bw/return_code", "kda"};
    struct rows rows = {0};
    for (size_t node = 0; node < nodes; node++)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            LIST_PUSH(arena, &rows,
                      (struct row){.suite = "s",
                                   .platform = "p",
                                   .node = nodes > 1 ? arena_printf(arena, "n%zu", node) : NULL,
                                   .name = names[i],
                                   .metric = "time",
                                   .unit = "ms",
                                   .better = BETTER_LOWER,
                                   .value = {node == 2 ? 2 : 1, true}});
    return run_index_of_rows(arena, rows);
}

void fuzz_golden(struct trial *trial) {
    const char *path = trial_file(trial, "golden.json");
    struct golden golden, again;
    if (refused(trial, golden_load(trial->arena, &golden, path, &trial->err), path))
        return;
    EACH (set, &golden.sets)
        EACH (value, &set->values)
            require_usable_row(&value->row);
    struct judgement judgement = {.arena = trial->arena, .baseline = AGAINST_GOLDEN};
    struct run_index head = fleet_of(trial->arena, 1);
    judge_golden(&judgement, &head, &golden, &(struct policy){0}, (struct number){0});
    require_reportable(&judgement);
    REQUIRE_SUCCESS(trial, golden_save(trial->arena, &golden, path, &trial->err));
    const char *first = trial_read(trial, path).bytes;
    REQUIRE_SUCCESS(trial, golden_load(trial->arena, &again, path, &trial->err));
    REQUIRE_SUCCESS(trial, golden_save(trial->arena, &again, path, &trial->err));
    const char *second = trial_read(trial, path).bytes;
    REQUIRE_SAME(trial, first, second);
}

void fuzz_waivers(struct trial *trial) {
    const char *path = trial_file(trial, "waivers.yml");
    struct waivers waivers = {0};
    if (refused(trial, waivers_load(trial->arena, &waivers, path, &trial->err), path))
        return;
    EACH (waiver, &waivers)
        REQUIRE(*waiver->series.name && *waiver->reason && isfinite(waiver->up_to.value));
    struct judgement judgement = {.arena = trial->arena, .baseline = AGAINST_FLEET};
    struct run_index head = fleet_of(trial->arena, 4);
    REQUIRE_SUCCESS(trial, judge_fleet(&judgement, &head, NULL, &(struct node_rules){0}, &(struct policy){0},
                                       &trial->err));
    waivers_apply(&judgement, &waivers, INT64_C(1800000000000));
    waivers_review(&judgement, &waivers, &waivers);
    REQUIRE(!judgement.review.count);
    require_reportable(&judgement);
}

void fuzz_rules(struct trial *trial) {
    const char *path = trial_file(trial, "rules.yml");
    struct node_rules rules = {0};
    if (!refused(trial, rules_load(trial->arena, &rules, path, &trial->err), path)) {
        EACH (rule, &rules) {
            REQUIRE(rule->any_of.count && rule->patterns.count);
            EACH (comparison, &rule->any_of)
                REQUIRE(isfinite(comparison->bound));
        }
        struct judgement judgement = {.arena = trial->arena, .baseline = AGAINST_FLEET};
        struct run_index head = fleet_of(trial->arena, 4);
        if (!refused(trial, judge_fleet(&judgement, &head, NULL, &rules, &(struct policy){0}, &trial->err),
                     "rule"))
            require_reportable(&judgement);
    }
}
