#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "results/journal.h"
#include "results/results.h"
#include "sweep/layouts.h"

struct journals {
    LIST_OF(struct journal);
};

/* A unit's params are among those of each of its rows. */
static struct pairs common_params(struct arena *arena, const struct rows *rows) {
    struct pairs common = {0};
    EACH (param, &rows->items[0].params) {
        bool everywhere = true;
        EACH (row, rows)
            everywhere &= text_equal(pairs_get(&row->params, param->key), param->value);
        if (everywhere)
            LIST_PUSH(arena, &common, *param);
    }
    return common;
}

/* Stands in for the plan of the newest run, with the units that its journals mention. */
static struct plan plan_from_journals(struct arena *arena, const struct journals *journals) {
    const struct journal *newest = journals->items;
    EACH (journal, journals)
        newest = journal->job.date > newest->job.date ? journal : newest;
    struct plan plan = {0};
    if (!newest)
        return plan;
    plan = (struct plan){.id = newest->plan, .run = {.id = newest->run, .date = newest->job.date}};
    struct map seen = {.arena = arena};
    EACH (journal, journals) {
        if (!text_equal(journal->plan, plan.id))
            continue;
        struct shard shard = {.id = journal->job.shard, .node = journal->job.node};
        EACH (attempt, &journal->attempts)
            if (map_add(&seen, unit_on_node(arena, attempt->unit, shard.node), attempt))
                LIST_PUSH(arena, &shard.units,
                          (struct unit){.key = {.id = attempt->unit, .platform = journal->job.platform}});
        LIST_PUSH(arena, &plan.shards, shard);
    }
    return plan;
}

static void name_by_rows(struct arena *arena, struct cell *cell, const struct attempt *attempt) {
    if (attempt->rows.count) {
        cell->unit.variant = attempt->rows.items[0].name;
        cell->unit.params = common_params(arena, &attempt->rows);
    } else {
        cell->label = arena_printf(arena, "unit %s", cell->unit.id);
    }
}

/* The attempt's $KERNLAP_FILES. Of several copies of its job's folder, the fullest that saw it end. */
static void find_files(struct arena *arena, struct found_cell *found, const struct attempt *counted,
                       const struct journals *journals, const struct sweep_listing *listing) {
    if (!counted->lines || !text_ends_with(counted->lines, ".jsonl"))
        return;
    const char *name =
        arena_printf(arena, "%.*s.files", (int)(strlen(counted->lines) - strlen(".jsonl")), counted->lines);
    EACH (journal, journals)
        EACH (attempt, &journal->attempts) {
            if (!text_equal(attempt->job, counted->job) || !text_equal(attempt->lines, counted->lines) ||
                attempt->ending != counted->ending)
                continue;
            const char *folder = path_join(arena, journal->folder, name);
            struct strings files = listing_json_below(arena, listing, folder);
            if (files.count > found->files.count) {
                found->folder = folder;
                found->files = files;
            }
        }
}

static int read_journals(struct arena *arena, struct journals *journals, const struct sweep_listing *listing,
                         struct error *err) {
    EACH (path, &listing->journals) {
        struct journal journal;
        if (journal_read(arena, &journal, *path, NULL, &(struct strings){0}, err)) /* results_load warns */
            return -1;
        if (journal.job.id)
            LIST_PUSH(arena, journals, journal);
    }
    return 0;
}

static int keep_suites(struct arena *arena, struct found_cells *found, const struct found_cells *all,
                       struct strings wanted, struct error *err) {
    struct strings planned = {0}, with_files = {0};
    EACH (item, all) {
        const char *suite = item->cell.unit.suite;
        if (!strings_contain(&planned, suite))
            LIST_PUSH(arena, &planned, suite);
        if (item->files.count && !strings_contain(&with_files, suite))
            LIST_PUSH(arena, &with_files, suite);
    }
    EACH (name, &wanted)
        if (!strings_contain(&planned, *name))
            return fail_input(err, "--suite: the plan has no \"%s\"%s", *name,
                              text_suggest(arena, *name, &planned));
    wanted = wanted.count ? wanted : with_files.count ? with_files : planned;
    EACH (item, all)
        if (strings_contain(&wanted, item->cell.unit.suite))
            LIST_PUSH(arena, found, *item);
    return 0;
}

int layout_of_results(struct arena *arena, struct found_cells *found, struct sweep *sweep,
                      const struct sweep_source *source, const struct sweep_listing *listing,
                      struct error *err) {
    const char *folder = listing->folders.items[0];
    struct journals journals = {0};
    struct plan plan;
    struct results results;
    if (read_journals(arena, &journals, listing, err))
        return -1;
    if (!source->plan)
        plan = plan_from_journals(arena, &journals);
    if ((source->plan && plan_load(arena, &plan, source->plan, err)) ||
        results_load(arena, &results, &plan, folder, NULL, err))
        return -1;
    sweep->run = plan.run;
    EACH (warning, &results.warnings)
        LIST_PUSH(arena, &sweep->warnings, *warning);
    if (!source->plan)
        LIST_PUSH(
            arena, &sweep->warnings,
            arena_printf(arena, "%s: without its plan, a cell whose job was lost cannot be shown", folder));
    if (results.foreign_journals)
        LIST_PUSH(arena, &sweep->warnings,
                  arena_printf(arena, "%s: %zu job%s of another plan did not count", folder,
                               results.foreign_journals, plural(results.foreign_journals)));
    struct found_cells all = {0};
    EACH (outcome, &results.record.outcomes) {
        struct found_cell item = {
            .cell = {.unit = outcome->unit, .node = outcome->node, .verdict = outcome->result}};
        if (!source->plan)
            name_by_rows(arena, &item.cell, &outcome->attempt);
        find_files(arena, &item, &outcome->attempt, &journals, listing);
        LIST_PUSH(arena, &all, item);
    }
    return keep_suites(arena, found, &all, source->suites, err);
}
