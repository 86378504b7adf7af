/* The files that pass from tool to tool: suite, plan, result lines, journal and store. */
#include <unistd.h>

#include "../properties.h"
#include "actions/matrix.h"
#include "model/record_files.h"
#include "plan/durations.h"
#include "plan/shards.h"
#include "results/journal.h"
#include "results/result_lines.h"
#include "results/results.h"
#include "suite/suite.h"
#include "targets.h"

static void require_loadable(struct trial *trial, struct plan *plan) {
    const char *path = trial_path(trial, "saved.json");
    struct plan again;
    plan_seal(trial->arena, plan);
    REQUIRE_SUCCESS(trial, plan_save(trial->arena, plan, path, &trial->err));
    REQUIRE_SUCCESS(trial, plan_load(trial->arena, &again, path, &trial->err));
    plan_seal(trial->arena, &again);
    REQUIRE_SAME(trial, plan->id, again.id);
    require_json(shards_matrix(trial->arena, &again.shards));
}

/* The parts are a suite, the platforms.yml beside it, and the values of --axis, --variants and --tags. */
void fuzz_suite(struct trial *trial) {
    enum { MOST_PLANNED = 100 }; /* packing more is slow, and no parser's work */
    const char *path = trial_file(trial, "suite.yml");
    bool has_platforms = trial->rest.length;
    const char *platforms = trial_file(trial, "platforms.yml");
    if (!has_platforms)
        unlink(platforms);
    bool selects = trial->rest.length;
    const char *axis = trial_part(trial).bytes;
    struct selection selection = {.axes = {&axis, *axis != '\0', 0}};
    selection.variants = strings_split(trial->arena, trial_part(trial).bytes);
    selection.tags = strings_split(trial->arena, trial_part(trial).bytes);
    struct workload workload;
    int result =
        suites_resolve(trial->arena, &workload, &(struct strings){&path, 1, 1}, &selection, &trial->err);
    if (refused(trial, result, selects ? NULL : ".yml"))
        return;
    REQUIRE(workload.units.count);
    workload.scheduler = github_scheduler;
    struct plan plan = {.run = {.id = "run", .date = 1}, .fixtures = workload.fixtures};
    if (workload.units.count <= MOST_PLANNED &&
        !refused(trial, shards_cut(trial->arena, &plan.shards, &workload, &trial->err), NULL))
        require_loadable(trial, &plan);
}

void fuzz_plan(struct trial *trial) {
    const char *path = trial_file(trial, "plan.json");
    struct plan plan;
    struct results results;
    if (refused(trial, plan_load(trial->arena, &plan, path, &trial->err), path))
        return;
    REQUIRE_SUCCESS(trial, results_load(trial->arena, &results, &plan, NULL, NULL, &trial->err));
    require_usable_record(trial, &results.record);
    require_loadable(trial, &plan);
}

static struct unit_key example_unit(struct arena *arena) {
    struct unit_key unit = {.id = "u", .suite = "s", .platform = "p", .variant = "kda"};
    LIST_PUSH(arena, &unit.rows, "kda");
    LIST_PUSH(arena, &unit.rows, "kda-bwd");
    pairs_set(arena, &unit.params, "n", "1e3");
    return unit;
}

/* A bad line is the unit's fault, and never an error. */
void fuzz_result_lines(struct trial *trial) {
    struct unit_key unit = example_unit(trial->arena);
    struct result_lines lines = result_lines_read(trial->arena, trial_file(trial, "lines"), &unit);
    struct map series = {.arena = trial->arena};
    REQUIRE(!lines.fault || *lines.fault);
    EACH (row, &lines.rows) {
        REQUIRE(row->status <= STATUS_FAILED && text_equal(pairs_get(&row->params, "n"), "1e3"));
        REQUIRE(map_add(&series, row_series_key(trial->arena, row), row));
    }
    require_usable_record(trial, &(struct record){.run = {.id = "run", .date = 1}, .imported = lines.rows});
}

/* The parts are a journal of the plan "p", and the file "lines" beside it. The unit "u" runs once, and "v"
 * in pairs. */
void fuzz_journal(struct trial *trial) {
    const char *path = trial_file(trial, JOURNAL_NAME);
    trial_file(trial, "lines");
    struct unit units[] = {{.key = example_unit(trial->arena)},
                           {.key = example_unit(trial->arena), .processes = 4}};
    units[1].key.id = "v";
    struct shard shard = {.id = "shard", .platform = "p", .units = {units, COUNT_OF(units), 0}};
    struct plan plan = {.id = "p", .run = {.id = "run", .date = 1}, .shards = {&shard, 1, 0}};
    struct results results;
    if (refused(trial, results_load(trial->arena, &results, &plan, trial_path(trial, ""), NULL, &trial->err),
                path))
        return;
    REQUIRE(results.record.outcomes.count == COUNT_OF(units));
    require_usable_record(trial, &results.record);
}

/* The parts are a run's three files, and the month's format.json. */
void fuzz_store(struct trial *trial) {
    struct text files[RECORD_FILES];
    for (int i = 0; i < RECORD_FILES; i++)
        files[i] = trial_part(trial);
    struct text format = trial_part(trial);
    refused(trial, record_files_check_format(&format, &trial->err), NULL);
    struct record record;
    if (refused(trial, record_files_read(trial->arena, &record, files, &trial->err), ".json"))
        return;
    require_usable_record(trial, &record);
    durations_add(&(struct durations){.by_id.arena = trial->arena}, &record);
    struct record merged = record;
    record_merge(trial->arena, &merged, &record);
    require_usable_record(trial, &merged);
}
