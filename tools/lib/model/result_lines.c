#include "model/result_lines.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/map.h"

enum { LONGEST_REASON = 2000 };

/* Every sample that one series was given. */
struct pool {
    size_t row_index, lines;
    struct {
        LIST_OF(double);
    } samples;
};

struct reader {
    struct arena *arena, scratch;
    const struct unit_key *unit;
    struct result_lines result;
    struct map pools;
    size_t bytes, lines;
};

/* "1e-3" on an axis is 0.001 in the benchmark's JSON. */
static bool same_value(const char *a, const char *b) {
    char *a_end, *b_end;
    return text_equal(a, b) || (strtod(a, &a_end) == strtod(b, &b_end) && *a && *b && !*a_end && !*b_end);
}

static int place_at_axis_point(struct reader *reader, struct row *row, struct error *err) {
    EACH (axis, &reader->unit->params) {
        const char *claimed = pairs_get(&row->params, axis->key);
        if (claimed && !same_value(claimed, axis->value))
            return fail_input(err, "\"params\" says %s=%s, but this unit is %s=%s", axis->key, claimed,
                              axis->key, axis->value);
        pairs_set(reader->arena, &row->params, axis->key, axis->value);
    }
    row->name = row->name ? row->name : reader->unit->variant;
    row->reason = row->reason ? text_shorten(reader->arena, row->reason, LONGEST_REASON) : NULL;
    row->suite = row->platform = row->node = row->revision = NULL; /* those are the plan's to say */
    return row_check_size(row, err);
}

static int keep(struct reader *reader, const struct row_line *line, struct error *err) {
    const struct row *row = &line->row;
    struct rows *rows = &reader->result.rows;
    if (row->status != STATUS_OK) {
        LIST_PUSH(reader->arena, rows, *row);
        return 0;
    }
    const char *key = row_series_key(&reader->scratch, row);
    struct pool *pool = map_get(&reader->pools, key);
    if (!pool) {
        pool = ARENA_NEW(&reader->scratch, struct pool);
        pool->row_index = rows->count;
        map_add(&reader->pools, key, pool);
        LIST_PUSH(reader->arena, rows, *row);
    }
    const char *first_unit = rows->items[pool->row_index].unit;
    if (!text_equal(first_unit, row->unit))
        return fail_input(err,
                          "the %s of \"%s\" is in \"%s\" here and in \"%s\" above; name another \"metric\"",
                          row->metric, row->name, row->unit, first_unit);
    pool->lines++;
    if (!line->samples.count)
        LIST_PUSH(&reader->scratch, &pool->samples, row->value.value);
    EACH (sample, &line->samples)
        LIST_PUSH(&reader->scratch, &pool->samples, *sample);
    return 0;
}

/* Unknown keys are allowed, but a lost "unit" or "metric" would quietly start another series. */
static void note_slip(struct reader *reader, const struct line *text) {
    static const char *keys[] = {"row",    "params", "metric", "value",  "samples", "unit",
                                 "better", "status", "reason", "device", "driver",  "sample_count"};
    const char *slip = codec_misspelt_key(reader->arena, &(struct strings){keys, COUNT_OF(keys), 0},
                                          text->bytes, text->length);
    if (slip)
        reader->result.slip = arena_printf(reader->arena, "result line %zu: %s", text->number, slip);
}

static int take_line(void *context, const struct line *text, struct error *err) {
    struct reader *reader = context;
    reader->bytes += text->length;
    if (++reader->lines > MOST_RESULT_LINES || reader->bytes > MOST_RESULT_BYTES)
        return fail_input(err, "a unit may write %d lines and %d MiB at most", MOST_RESULT_LINES,
                          MOST_RESULT_BYTES >> 20);
    if (!reader->result.slip)
        note_slip(reader, text);
    struct row_line line;
    if ((row_read_result(reader->arena, &line, text->bytes, text->length, err) ||
         place_at_axis_point(reader, &line.row, err) || keep(reader, &line, err)) &&
        !reader->result.fault)
        reader->result.fault =
            arena_printf(reader->arena, "result line %zu cannot be used: %s", text->number, err->message);
    return 0;
}

static void pool_repeats(struct reader *reader) {
    EACH (row, &reader->result.rows) {
        struct pool *pool = map_get(&reader->pools, row_series_key(&reader->scratch, row));
        if (row->status == STATUS_OK && pool->lines > 1) {
            row->value.known = false;
            row_summarise(row, pool->samples.items, pool->samples.count);
            reader->result.repeated = arena_printf(reader->arena, "the %s of \"%s\"", row->metric, row->name);
        }
    }
}

/* The time of a wrong answer must never pass for a good one, whichever line came first. */
static void spread_incorrect(struct reader *reader) {
    struct map incorrect = {.arena = &reader->scratch};
    EACH (row, &reader->result.rows)
        if (row->status == STATUS_INCORRECT)
            map_add(&incorrect, row_key(&reader->scratch, row), row);
    EACH (row, &reader->result.rows) {
        const struct row *wrong = map_get(&incorrect, row_key(&reader->scratch, row));
        if (wrong && row->status == STATUS_OK) {
            row->status = STATUS_INCORRECT;
            row->reason = wrong->reason;
        }
    }
}

/* A series has one line in a run. Where a benchmark gave it several statuses, the gravest stands. */
static void keep_gravest(struct reader *reader) {
    struct rows *rows = &reader->result.rows;
    struct map kept = {.arena = &reader->scratch};
    size_t count = 0;
    EACH (row, rows) {
        const char *key = row_series_key(&reader->scratch, row);
        struct row *known = map_get(&kept, key);
        if (!known) {
            map_add(&kept, key, &rows->items[count]);
            rows->items[count++] = *row;
        } else if (status_gravity(row->status) > status_gravity(known->status)) {
            *known = *row;
        }
    }
    rows->count = count;
}

struct result_lines result_lines_read(struct arena *arena, const char *path, const struct unit_key *unit) {
    return result_lines_read_after(arena, &(struct rows){0}, path, unit);
}

struct result_lines result_lines_read_after(struct arena *arena, const struct rows *first, const char *path,
                                            const struct unit_key *unit) {
    struct reader reader = {.arena = arena, .unit = unit};
    struct error err;
    reader.pools.arena = &reader.scratch;
    EACH (row, first) {
        struct row_line line = {.row = *row};
        if ((place_at_axis_point(&reader, &line.row, &err) || keep(&reader, &line, &err)) &&
            !reader.result.fault)
            reader.result.fault =
                arena_printf(arena, "the row %s cannot be used: %s", row->name, err.message);
    }
    if (path && file_exists(path) && lines_of_regular_file(path, take_line, &reader, &err) &&
        !reader.result.fault)
        reader.result.fault = arena_copy(arena, err.message);
    pool_repeats(&reader);
    spread_incorrect(&reader);
    keep_gravest(&reader);
    arena_free(&reader.scratch);
    return reader.result;
}
