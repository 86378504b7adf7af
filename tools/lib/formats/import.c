/* Groups a file's rows into runs. */
#include "formats/formats.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"

struct pending_row {
    struct row row;
    size_t line_number;
};

/* A run while its lines arrive. They grow on the heap: an arena would keep every outgrown array. */
struct pending_run {
    struct run_info run;
    LIST_OF(struct pending_row);
    uint64_t content; /* names a run that has nothing else to be named by */
};

struct importer {
    struct arena *arena;
    struct map by_key;
    struct row_keeper keeper;
    struct {
        LIST_OF(struct pending_run *);
    } drafts;
};

static void add_row(struct importer *importer, struct arena *scratch, const struct row_line *line,
                    size_t line_number) {
    struct run_info named = line->run, *run = &named;
    if (text_equal(run->id, "") && (run->commit || run->date))
        run->id = run_imported_id(scratch, run);
    struct pending_run *draft = map_get(&importer->by_key, run_key(scratch, run));
    if (!draft) {
        draft = ARENA_NEW(importer->arena, struct pending_run);
        draft->run = *run_keep(importer->arena, &importer->keeper, run);
        map_add(&importer->by_key, run_key(importer->arena, run), draft);
        LIST_PUSH(importer->arena, &importer->drafts, draft);
    }
    if (run->date && (!draft->run.date || run->date < draft->run.date))
        draft->run.date = run->date;
    if (text_equal(run->id, "")) {
        struct text json = {.arena = scratch};
        row_write(&json, &line->row, run);
        draft->content = hash_add(draft->content, json.bytes);
    }
    if (draft->count == draft->capacity) {
        draft->capacity += draft->capacity / 2 + 1;
        draft->items = reallocarray(draft->items, draft->capacity, sizeof *draft->items);
        if (!draft->items)
            abort();
    }
    draft->items[draft->count++] =
        (struct pending_row){row_keep(importer->arena, &importer->keeper, &line->row), line_number};
}

static int import_row(void *context, const struct row_line *line, size_t line_number, struct error *err) {
    (void)err;
    struct arena scratch = {0};
    add_row(context, &scratch, line, line_number);
    arena_free(&scratch);
    return 0;
}

static int refuse_twins(struct arena *arena, const struct pending_row *first,
                        const struct pending_row *second, const char *path, struct error *err) {
    const char *label = label_with_params(arena, second->row.name, &second->row.params);
    if (!second->line_number)
        return fail_input(err, "%s: %s has two different values in one run", path, label);
    return fail_input(err,
                      "%s:%zu: %s differs from line %zu, which is the same series in the same run; "
                      "tell them apart by \"run\", \"date\", \"metric\" or \"params\"",
                      path, second->line_number, label, first->line_number);
}

/* Keeping one of two different values for a series would silently drop a measurement. */
static int collect_rows(struct arena *arena, struct rows *rows, const struct pending_run *draft,
                        const char *path, struct error *err) {
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    int result = 0;
    *rows = (struct rows){ARENA_ARRAY(arena, struct row, draft->count), 0, draft->count};
    for (size_t i = 0; i < draft->count && result == 0; i++) {
        const struct pending_row *item = &draft->items[i];
        const struct row *row = &item->row;
        const char *key = row_series_key(&scratch, row);
        const struct pending_row *twin = map_get(&seen, key);
        if (map_add(&seen, key, item))
            LIST_PUSH(arena, rows, *row);
        else if (twin->row.value.value != row->value.value || twin->row.status != row->status)
            result = refuse_twins(&scratch, twin, item, path, err);
    }
    arena_free(&scratch);
    return result;
}

static struct run_info complete_run(struct arena *arena, const struct pending_run *draft, int64_t arrival) {
    struct run_info run = draft->run;
    if (text_equal(run.id, ""))
        run.id = arena_printf(arena, "import-%s", hash_text(arena, draft->content));
    run.undated = !run.date;
    run.date = run.undated ? arrival : run.date;
    return run;
}

int formats_read_runs(struct arena *arena, struct records *runs, const char *path,
                      const struct read_options *options, struct read_report *report, struct error *err) {
    struct importer importer = {.arena = arena, .by_key.arena = arena};
    int result = formats_visit(arena, &(struct source){.path = path, .name = path}, options, import_row,
                               &importer, report, err);
    int64_t arrival = date_now() - (int64_t)importer.drafts.count;
    EACH (draft, &importer.drafts) {
        struct record record = {.run = complete_run(arena, *draft, ++arrival)};
        if (result == 0)
            result = collect_rows(arena, &record.imported, *draft, path, err);
        LIST_PUSH(arena, runs, record);
        free((*draft)->items);
    }
    return result;
}
