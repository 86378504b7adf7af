#include "formats/reading.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "model/impossible_value.h"

enum { FREE_ROW_BYTES = 32 << 20, MOST_ROW_GROWTH = 100 };

void reading_warn(struct reading *reading, const char *format, ...) {
    if (!map_add(&reading->warned, format, format))
        return;
    char warning[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning, sizeof warning, format, arguments);
    va_end(arguments);
    LIST_PUSH(reading->arena, &reading->warnings, arena_copy(reading->arena, warning));
}

const char *reading_file_stem(const struct reading *reading, const char *nameless) {
    static const char *const endings[] = {".gz", ".csv", ".tsv", ".txt", ".log", ".md", ".json", ".jsonl"};
    char *name = arena_copy(reading->arena, text_valid_utf8(reading->arena, path_name(reading->name)));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    return *name && !text_equal(name, "-") ? name : nameless;
}

void reading_set_date(struct reading *reading, const char *text) {
    struct error err;
    if (text && date_parse(&reading->run.date, text, &err)) {
        reading->run.date = 0;
        reading_warn(reading, "the run has no date: %s", err.message);
    }
}

static void apply_options(const struct reading *reading, struct row *row) {
    if (reading->options->unit && !*row->unit) {
        bool was_guessed = !row->better || row->better == metric_direction(row->metric, "");
        row->unit = reading->options->unit;
        if (was_guessed)
            row->better = metric_direction(row->metric, row->unit);
    }
    enum direction named = directions_of_metric(&reading->directions, row->metric);
    if (named)
        row->better = named;
    else if (reading->directions.general)
        row->better = reading->directions.general;
}

/* A direction that was meant for a file's counters must not also turn its times round, as a slowdown would
 * then pass for a gain. Which of them it was meant for cannot be told. */
static int check_general_direction(struct reading *reading, const struct row *row, struct error *err) {
    const struct directions *directions = &reading->directions;
    if (!directions->general || !row->value.known || directions_of_metric(directions, row->metric))
        return 0;
    if (!unit_is_time_or_rate(row->unit)) {
        if (!reading->other_metric)
            reading->other_metric = arena_copy(reading->arena, row->metric);
    } else if (unit_direction(row->unit) != directions->general && !reading->overruled_metric) {
        reading->overruled_metric = arena_copy(reading->arena, row->metric);
    }
    if (!reading->overruled_metric || !reading->other_metric)
        return 0;
    const char *word = direction_names[directions->general];
    return fail_input(
        err,
        "--better %s may be meant only for \"%s\", but would also turn \"%s\" round; name the metrics "
        "that it is for, as in --better %s=%s",
        word, reading->other_metric, reading->overruled_metric, reading->other_metric, word);
}

int reading_count(struct reading *reading, const struct row *row, struct error *err) {
    reading->row_bytes += row_text_length(row);
    if (reading->row_bytes > FREE_ROW_BYTES && reading->row_bytes / MOST_ROW_GROWTH > reading->file_bytes)
        return fail_input(err, "the rows' names and params come to more than %d times the file's size",
                          MOST_ROW_GROWTH);
    return row_check_size(row, err);
}

int reading_add_line(struct reading *reading, struct row_line *line, size_t line_number, struct error *err) {
    struct row *row = &line->row;
    if (row->value.known)
        apply_options(reading, row);
    if (!isfinite(row->value.value) || !isfinite(row->q1.value) || !isfinite(row->q3.value))
        return fail_input(err, "the value of \"%s\" is too large", row->name);
    if (reading_count(reading, row, err))
        return -1;
    int taken = row_filter_apply(&reading->options->filter, &reading->filtered, row, &line->run, err);
    if (taken <= 0)
        return taken;
    if (check_general_direction(reading, row, err))
        return -1;
    struct arena scratch = {0};
    row_fail_if_impossible(&scratch, row);
    int result = reading->visit(reading->context, line, line_number, err);
    arena_free(&scratch);
    return result;
}

/* Two results under one name may be different cases, so they are neither pooled nor dropped. */
static void number_repeat(struct reading *reading, struct arena *scratch, struct row *row) {
    const char *key =
        arena_printf(scratch, "%s%s", row_series_key(scratch, row), run_key(scratch, &reading->run));
    size_t *count = map_get(&reading->series_counts, key);
    if (!count)
        map_add(&reading->series_counts, arena_copy(reading->arena, key),
                count = ARENA_NEW(reading->arena, size_t));
    if (++*count == 1)
        return;
    reading_warn(reading, "%s is there more than once; the later ones get the param \"" REPEAT_PARAM "\"",
                 label_with_params(scratch, row->name, &row->params));
    struct pairs params = {0};
    pairs_set_all(scratch, &params, &row->params);
    pairs_set(scratch, &params, REPEAT_PARAM, arena_printf(scratch, "%zu", *count));
    row->params = params;
}

/* Python names an object "<function f at 0x7f10a0>", and C prints a pointer as 0x7ffd5e8c1a20. Either would
 * be another in each run. A shorter or longer number may be a mask, and stays. */
static const char *without_addresses(struct arena *arena, const char *text) {
    enum { POINTER_DIGITS = 12 };
    struct text kept = {.arena = arena};
    const char *copied = text;
    for (const char *at = text; (at = strstr(at, "0x")); at += strlen("0x")) {
        size_t digits = strspn(at + 2, "0123456789abcdefABCDEF");
        bool is_objects =
            digits && at - copied >= 4 && text_starts_with(at - 4, " at ") && at[2 + digits] == '>';
        bool is_pointer = digits == POINTER_DIGITS && strchr("567", at[2]) && at >= copied;
        if (!is_objects && !is_pointer)
            continue;
        text_add_bytes(&kept, copied, (size_t)(at - copied) - (is_objects ? strlen(" at ") : 0));
        text_add(&kept, is_objects ? "" : "0x");
        copied = at + 2 + digits;
    }
    if (copied == text)
        return text;
    text_add(&kept, copied);
    return kept.bytes;
}

int reading_add(struct reading *reading, const struct row *row, struct error *err) {
    struct row_line line = {.row = *row, .run = reading->run};
    if (row_complete(&line, err))
        return -1;
    struct arena scratch = {0};
    line.row.name = without_addresses(&scratch, row->name);
    line.row.params = (struct pairs){0};
    EACH (param, &row->params)
        LIST_PUSH(&scratch, &line.row.params,
                  (struct pair){param->key, without_addresses(&scratch, param->value)});
    number_repeat(reading, &scratch, &line.row);
    int result = reading_add_line(reading, &line, 0, err);
    arena_free(&scratch);
    return result;
}

static struct row without_measurement(const struct row *row) {
    return (struct row){.suite = row->suite,
                        .platform = row->platform,
                        .node = row->node,
                        .name = row->name,
                        .params = row->params,
                        .status = row->status,
                        .reason = row->reason,
                        .device = row->device,
                        .export_labels = row->export_labels};
}

int reading_add_metric(struct reading *reading, const struct row *row, const char *metric, double value,
                       const char *unit, struct error *err) {
    struct row more = without_measurement(row);
    more.metric = metric;
    more.value = (struct number){value, true};
    more.unit = unit;
    return reading_add(reading, &more, err);
}

int reading_add_unmeasured(struct reading *reading, const struct row *row, enum status status,
                           const char *reason, struct error *err) {
    struct row bare = without_measurement(row);
    bare.metric = row->metric;
    bare.status = status;
    bare.reason = reason && *reason ? reason : NULL;
    return reading_add(reading, &bare, err);
}

void row_take_samples(struct row *row, struct samples *samples) {
    if (samples->count > 1)
        row_summarise(row, samples->items, samples->count);
    else if (samples->count && !row->value.known)
        row->value = (struct number){samples->items[0], true};
}
