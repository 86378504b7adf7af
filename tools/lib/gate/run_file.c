#include "gate/run_file.h"

#include "base/map.h"
#include "base/program.h"
#include "formats/formats.h"

struct arrival {
    struct record record;
    size_t index;
};

static int compare_arrivals(const void *left, const void *right) {
    const struct arrival *a = left, *b = right;
    int order = COMPARE(a->record.run.date, b->record.run.date);
    return order ? order : COMPARE(a->index, b->index);
}

int run_file_read_all(struct arena *arena, struct records *runs, const char *path,
                      const struct read_options *options, struct error *err) {
    struct read_report report = {0};
    if (formats_read_runs(arena, runs, path, options, &report, err))
        return -1;
    say_warnings(&report.warnings);
    if (!runs->count)
        return fail_input(err, "%s: holds no rows", path);
    struct arrival *arrivals = ARENA_ARRAY(arena, struct arrival, runs->count);
    for (size_t i = 0; i < runs->count; i++) {
        arrivals[i] = (struct arrival){runs->items[i], i};
        if (runs->items[i].run.undated)
            arrivals[i].record.run.date = i ? arrivals[i - 1].record.run.date : 1;
    }
    sort_items(arrivals, runs->count, sizeof *arrivals, compare_arrivals);
    for (size_t i = 0; i < runs->count; i++) { /* from here on, dates alone give the order */
        runs->items[i] = arrivals[i].record;
        if (i && runs->items[i].run.date <= runs->items[i - 1].run.date)
            runs->items[i].run.date = runs->items[i - 1].run.date + 1;
    }
    return 0;
}

static bool repeats_a_series(const struct records *runs) {
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    bool repeats = false;
    for (size_t i = 0; i < runs->count && !repeats; i++)
        EACH (row, &runs->items[i].imported)
            repeats |= !map_add(&seen, row_series_key(&scratch, row), row);
    arena_free(&scratch);
    return repeats;
}

static const char *site_of(struct arena *arena, const struct row *row) {
    return row_key(arena, &(struct row){.suite = row->suite, .platform = row->platform, .node = row->node});
}

int run_file_read(struct arena *arena, struct record *record, const char *path,
                  const struct read_options *options, struct error *err) {
    struct records runs = {0};
    if (run_file_read_all(arena, &runs, path, options, err))
        return -1;
    *record = runs.items[runs.count - 1];
    record->run.date = record->run.undated ? 0 : record->run.date;
    if (runs.count == 1)
        return 0;
    bool history = repeats_a_series(&runs);
    struct arena scratch = {0};
    struct map newest = {.arena = &scratch};
    for (size_t i = runs.count; i--;)
        EACH (row, &runs.items[i].imported)
            map_add(&newest, site_of(&scratch, row), &runs.items[i]);
    record->imported = (struct rows){0};
    EACH (run, &runs)
        EACH (row, &run->imported)
            if (!history || map_get(&newest, site_of(&scratch, row)) == run)
                LIST_PUSH(arena, &record->imported, *row);
    arena_free(&scratch);
    if (history)
        say("note: %s holds %zu runs, and only the newest is used", path, runs.count);
    return 0;
}

static const char **member_of(struct row *row, size_t offset) {
    return (const char **)((char *)row + offset);
}

/* The one value that all rows have, or NULL. Sets `unnamed` if none has any. */
static const char *sole_value(const struct rows *rows, size_t offset, bool *unnamed) {
    const char *first = rows->count ? *member_of(rows->items, offset) : NULL;
    *unnamed = false;
    EACH (row, rows)
        if (!text_equal(*member_of(row, offset), first))
            return NULL;
    *unnamed = !first;
    return first;
}

void align_places(struct arena *arena, struct record *head, struct rows *base) {
    const size_t offsets[] = {offsetof(struct row, suite), offsetof(struct row, platform)};
    struct rows head_rows = record_rows(arena, head);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        bool head_unnamed, base_unnamed;
        const char *of_head = sole_value(&head_rows, offsets[i], &head_unnamed),
                   *of_base = sole_value(base, offsets[i], &base_unnamed);
        struct rows *unnamed = base_unnamed ? base : head_unnamed ? &head->imported : NULL;
        if (unnamed)
            EACH (row, unnamed)
                *member_of(row, offsets[i]) = base_unnamed ? of_head : of_base;
    }
}
