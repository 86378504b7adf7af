#include "model/rows_file.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/lines.h"
#include "base/map.h"

static int clean_line(void *context, const struct line *text, struct error *err) {
    struct arena scratch = {0};
    struct row_line line;
    int result = row_read(&scratch, &line, text->bytes, text->length, err);
    if (result == 0)
        row_write(context, &line.row, &line.run);
    arena_free(&scratch);
    return result;
}

int rows_files_print(struct arena *arena, FILE *out, const struct strings *paths, struct error *err) {
    struct text lines = {.arena = arena};
    EACH (path, paths)
        if (lines_of_file(*path, clean_line, &lines, err))
            return -1;
    fputs(text_string(&lines), out);
    return 0;
}

const char *rows_file_of_record(struct arena *arena, const struct record *record) {
    struct text lines = {.arena = arena};
    struct rows rows = record_rows(arena, record);
    EACH (row, &rows)
        row_write(&lines, row, &record->run);
    return text_string(&lines);
}

struct draft_row {
    struct row row;
    size_t line_number;
};

/* A run while its lines arrive. They grow on the heap: an arena would keep every outgrown array. */
struct draft {
    struct run_info run;
    LIST_OF(struct draft_row);
    uint64_t content; /* names a run that has nothing else to be named by */
};

struct importer {
    struct arena *arena;
    struct map by_key, known_text;
    struct {
        LIST_OF(struct draft *);
    } drafts;
};

/* A history repeats the same few names a million times. */
static void share_text(struct importer *importer, const char **text) {
    const char *known = *text ? map_get(&importer->known_text, *text) : NULL;
    if (*text && !known) {
        known = arena_copy(importer->arena, *text);
        map_add(&importer->known_text, known, known);
    }
    *text = known;
}

static void keep_line(struct importer *importer, struct row_line *line) {
    struct row *row = &line->row;
    const char **texts[] = {&row->suite,   &row->platform,    &row->node,       &row->name,   &row->metric,
                            &row->unit,    &row->reason,      &row->device,     &row->driver, &row->revision,
                            &line->run.id, &line->run.commit, &line->run.branch};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        share_text(importer, texts[i]);
    struct pairs params = {0};
    EACH (param, &row->params) {
        share_text(importer, &param->key);
        share_text(importer, &param->value);
        LIST_PUSH(importer->arena, &params, *param);
    }
    row->params = params;
}

static void add_line(struct importer *importer, struct arena *scratch, struct row_line *line,
                     const struct line *text) {
    struct run_info *run = &line->run;
    if (text_equal(run->id, "") && (run->commit || run->date))
        run->id = arena_printf(scratch, "import-%s%s%.12s", run->date ? date_text(scratch, run->date) : "",
                               run->date && run->commit ? "-" : "", run->commit ? run->commit : "");
    keep_line(importer, line);
    struct draft *draft = map_get(&importer->by_key, run_key(scratch, run));
    if (!draft) {
        draft = ARENA_NEW(importer->arena, struct draft);
        draft->run = *run;
        map_add(&importer->by_key, run_key(importer->arena, run), draft);
        LIST_PUSH(importer->arena, &importer->drafts, draft);
    }
    if (run->date && (!draft->run.date || run->date < draft->run.date))
        draft->run.date = run->date;
    if (text_equal(run->id, ""))
        draft->content = hash_add(draft->content, arena_copy_bytes(scratch, text->bytes, text->length));
    if (draft->count == draft->capacity) {
        draft->capacity += draft->capacity / 2 + 1;
        draft->items = reallocarray(draft->items, draft->capacity, sizeof *draft->items);
        if (!draft->items)
            abort();
    }
    draft->items[draft->count++] = (struct draft_row){line->row, text->number};
}

static int import_line(void *context, const struct line *text, struct error *err) {
    struct arena scratch = {0};
    struct row_line line;
    int result = row_read(&scratch, &line, text->bytes, text->length, err);
    if (result == 0)
        add_line(context, &scratch, &line, text);
    arena_free(&scratch);
    return result;
}

/* Keeping one of two different values for a series would silently drop a measurement. */
static int collect_rows(struct arena *arena, struct rows *rows, const struct draft *draft, const char *path,
                        struct error *err) {
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    int result = 0;
    *rows = (struct rows){ARENA_ARRAY(arena, struct row, draft->count), 0, draft->count};
    for (size_t i = 0; i < draft->count && result == 0; i++) {
        const struct draft_row *item = &draft->items[i];
        const struct row *row = &item->row;
        const char *key = row_series_key(&scratch, row);
        const struct draft_row *twin = map_get(&seen, key);
        if (map_add(&seen, key, item))
            LIST_PUSH(arena, rows, *row);
        else if (twin->row.value.value != row->value.value || twin->row.status != row->status)
            result = fail_input(err,
                                "%s:%zu: %s differs from line %zu, which is the same series in the same run; "
                                "tell them apart by \"run\", \"date\", \"metric\" or \"params\"",
                                path, item->line_number, label_with_params(&scratch, row->name, &row->params),
                                twin->line_number);
    }
    arena_free(&scratch);
    return result;
}

static struct run_info complete_run(struct arena *arena, const struct draft *draft, int64_t arrival) {
    struct run_info run = draft->run;
    if (text_equal(run.id, ""))
        run.id = arena_printf(arena, "import-%s", hash_text(arena, draft->content));
    run.undated = !run.date;
    run.date = run.undated ? arrival : run.date;
    return run;
}

int rows_file_import(struct arena *arena, struct records *runs, const char *path, struct error *err) {
    struct importer importer = {.arena = arena, .by_key.arena = arena, .known_text.arena = arena};
    int result = lines_of_file(path, import_line, &importer, err);
    if (result == 0 && !importer.drafts.count)
        result = fail_input(err, "%s: holds no rows", path);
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
