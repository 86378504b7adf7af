#include "results/result_lines.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/quantile.h"
#include "model/answers.h"
#include "model/impossible_value.h"
#include "model/repetitions.h"

enum { LONGEST_REASON = 2000 };

/* Every sample that one series was given. */
struct pool {
    size_t row_index;
    struct {
        LIST_OF(double);
    } samples, line_values;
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

static int keep(struct reader *reader, struct row_line *line, struct error *err) {
    row_fail_if_impossible(reader->arena, &line->row);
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
    LIST_PUSH(&reader->scratch, &pool->line_values, row->value.value);
    if (!line->samples.count)
        LIST_PUSH(&reader->scratch, &pool->samples, row->value.value);
    EACH (sample, &line->samples)
        LIST_PUSH(&reader->scratch, &pool->samples, *sample);
    return 0;
}

/* Unknown keys are allowed, but a lost "unit" or "metric" would quietly start another series. */
static void note_slip(struct reader *reader, const struct slips *slips, size_t line_number) {
    if (slips->count && !reader->result.slip)
        reader->result.slip = arena_printf(
            reader->arena, "result line %zu: the unknown key \"%s\" has no effect; did you mean \"%s\"?",
            line_number, slips->items[0].key, slips->items[0].meant);
}

static int take_line(void *context, const struct line *text, struct error *err) {
    struct reader *reader = context;
    reader->bytes += text->length;
    if (++reader->lines > MOST_RESULT_LINES || reader->bytes > MOST_RESULT_BYTES)
        return fail_input(err, "a unit may write %d lines and %d MiB at most", MOST_RESULT_LINES,
                          MOST_RESULT_BYTES >> 20);
    struct row_line line = {0};
    if (text->too_long && !reader->result.fault)
        reader->result.fault =
            arena_printf(reader->arena, "result line %zu cannot be used: the line is longer than %d MiB",
                         text->number, LONGEST_LINE >> 20);
    if ((row_read_result(reader->arena, &line, text->bytes, text->length, err) ||
         place_at_axis_point(reader, &line.row, err) || keep(reader, &line, err)) &&
        !reader->result.fault)
        reader->result.fault =
            arena_printf(reader->arena, "result line %zu cannot be used: %s", text->number, err->message);
    note_slip(reader, &line.slips, text->number);
    return 0;
}

/* The median of different cases would hide a slowdown in the small ones. Such a metric is left without a
 * value, which fails its row if it is the row's first, and otherwise fails only a gate that needs it. */
static void pool_repeats(struct reader *reader) {
    struct map rows_seen = {.arena = &reader->scratch};
    EACH (row, &reader->result.rows) {
        if (row->status != STATUS_OK)
            continue;
        bool is_first_metric = map_add(&rows_seen, row_key(&reader->scratch, row), row);
        struct pool *pool = map_get(&reader->pools, row_series_key(&reader->scratch, row));
        double *values = pool->line_values.items;
        size_t count = pool->line_values.count;
        if (count == 1)
            continue;
        sort_numbers(values, count);
        row->value.known = false;
        if (are_repetitions(values, count, row->better)) {
            row_summarise(row, pool->samples.items, pool->samples.count);
            continue;
        }
        row->q1 = row->q3 = row->min = row->max = (struct number){0};
        row->sample_count = 0;
        row->status = is_first_metric ? STATUS_FAILED : STATUS_SKIPPED;
        row->reason = arena_printf(reader->arena,
                                   "%zu lines give its %s, from %g to %g, which is too far apart for "
                                   "repetitions; give each case its own \"params\", or put one case's values "
                                   "in \"samples\"",
                                   count, row->metric, values[0], values[count - 1]);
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

/* A series has one line in a run. Where a benchmark gave it several statuses, the worst stands. */
static void keep_worst(struct reader *reader) {
    struct rows *rows = &reader->result.rows;
    struct map kept = {.arena = &reader->scratch};
    size_t count = 0;
    EACH (row, rows) {
        const char *key = row_series_key(&reader->scratch, row);
        struct row *known = map_get(&kept, key);
        if (!known) {
            map_add(&kept, key, &rows->items[count]);
            rows->items[count++] = *row;
        } else if (status_severity(row->status) > status_severity(known->status)) {
            *known = *row;
        }
    }
    rows->count = count;
}

/* The time of a competitor's wrong answer is dropped, so that nothing is held against it. */
static void excuse_competitors(struct reader *reader) {
    EACH (row, &reader->result.rows) {
        const struct explained_status excused = excuse_competitor(
            reader->arena, reader->unit, &row->params, (struct explained_status){row->status, row->reason});
        if (excused.status == row->status)
            continue;
        row->status = excused.status;
        row->reason = excused.reason;
        row->value = row->q1 = row->q3 = row->min = row->max = (struct number){0};
        row->sample_count = 0;
    }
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
    keep_worst(&reader);
    excuse_competitors(&reader);
    arena_free(&reader.scratch);
    return reader.result;
}
