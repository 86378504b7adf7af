#include "formats/mapped_rows.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/quantile.h"
#include "model/repetitions.h"

#define DEVICE_PARAM "device"

enum { MOST_VALUES = 2000000, LONGEST_QUOTE = 200 };

struct held_value {
    struct mapped_value is;
    size_t order;
    const char *cell;       /* NULL where JSON gave numbers */
    struct samples samples; /* empty if it is no number */
};

struct held_values {
    LIST_OF(struct held_value *);
};

struct mapped_row {
    struct row row;
    struct held_values values;
};

bool cell_split_number(struct arena *arena, const char *cell, const char **number, const char **unit) {
    cell += strspn(cell, "*` ");
    size_t length = csv_is_number(cell) ? strlen(cell) : strspn(cell, "0123456789.,+-eE");
    while (length && !isdigit((unsigned char)cell[length - 1]))
        length--;
    *number = arena_copy_bytes(arena, cell, length);

    char *rest = arena_copy(arena, cell + length + (cell[length] == '.'));
    const char *const spreads[] = {"(±", "±", "+/-", "+-", "*", "`"};
    for (size_t i = 0; i < COUNT_OF(spreads); i++)
        if (strstr(rest, spreads[i]))
            *strstr(rest, spreads[i]) = '\0';
    for (size_t end = strlen(rest); end && rest[end - 1] == ' ';)
        rest[--end] = '\0';
    *unit = rest + strspn(rest, " ");
    return csv_is_number(*number);
}

static struct mapped_row *row_for(struct mapped_rows *rows, struct arena *scratch, const struct row *row) {
    struct arena *arena = rows->reading->arena;
    const char *key = arena_printf(scratch, "%s%s", row_key(scratch, row), row->device ? row->device : "");
    struct mapped_row *held = map_get(&rows->by_key, key);
    if (held)
        return held;
    held = ARENA_NEW(arena, struct mapped_row);
    held->row = (struct row){.name = arena_copy(arena, row->name), .device = arena_copy(arena, row->device)};
    EACH (param, &row->params)
        LIST_PUSH(arena, &held->row.params,
                  (struct pair){arena_copy(arena, param->key), arena_copy(arena, param->value)});
    rows->by_key.arena = arena;
    map_add(&rows->by_key, arena_copy(arena, key), held);
    LIST_PUSH(arena, rows, held);
    return held;
}

/* Returns false unless the value is a number or an array of numbers. */
static bool take_json_numbers(struct arena *arena, struct samples *samples, const json_t *value) {
    if (json_is_number(value))
        LIST_PUSH(arena, samples, json_number_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!json_is_number(json_array_get(value, i)))
            return false;
        LIST_PUSH(arena, samples, json_number_value(json_array_get(value, i)));
    }
    return samples->count > 0;
}

int mapped_rows_hold(struct mapped_rows *rows, const struct row *row, const struct mapped_value *value,
                     const struct fields *record, const char *field, struct error *err) {
    struct arena *arena = rows->reading->arena;
    struct held_value *held = ARENA_NEW(arena, struct held_value);
    *held = (struct held_value){.is = *value, .order = rows->values};
    held->is.metric = arena_copy(arena, value->metric);
    held->is.unit = arena_copy(arena, value->unit);
    held->is.reason = arena_copy(arena, value->reason);

    const char *number, *unit;
    if (!take_json_numbers(arena, &held->samples, fields_find(record, field)->json)) {
        held->samples.count = 0;
        held->cell =
            arena_copy(arena, text_shorten(record->arena, fields_text(record, field), LONGEST_QUOTE));
        if (cell_split_number(record->arena, held->cell, &number, &unit))
            decimal_evidence_add(arena, &rows->decimals, number, record->line, record->is_from_spreadsheet);
    }
    rows->values += 1 + held->samples.count / 16;
    if (rows->values > MOST_VALUES)
        return fail_input(err, "a mapping may find %d values at most", MOST_VALUES);

    struct row counted = *row;
    counted.metric = value->metric;
    counted.unit = value->unit;
    if (reading_count(rows->reading, &counted, err))
        return -1;
    struct held_values *values = &row_for(rows, record->arena, row)->values;
    LIST_PUSH(arena, values, held);
    return 0;
}

/* A cell may repeat its unit, and a time may be in another one. Any other word makes it no number. */
static void read_cell(struct arena *arena, struct held_value *value, char mark) {
    const char *digits, *unit, *wanted = value->is.unit;
    double number;
    if (!cell_split_number(arena, value->cell, &digits, &unit) || !csv_number(&number, digits, mark))
        return;
    bool are_times = unit_seconds(unit) > 0 && unit_seconds(wanted) > 0;
    if (are_times)
        LIST_PUSH(arena, &value->samples, unit_convert(number, unit, wanted));
    else if (!*unit || strcasecmp(unit, wanted) == 0 || (text_equal(unit, "×") && text_equal(wanted, "x")))
        LIST_PUSH(arena, &value->samples, number * value->is.factor);
}

static bool is_blank(const char *cell) {
    return csv_is_no_number(cell) || text_equal(cell, "-") || text_equal(cell, "—") || text_equal(cell, "–");
}

static int by_rank(const void *a, const void *b) {
    const struct held_value *first = *(struct held_value *const *)a, *second = *(struct held_value *const *)b;
    return first->is.rank != second->is.rank ? COMPARE(first->is.rank, second->is.rank)
                                             : COMPARE(first->order, second->order);
}

/* A tool may say that it skipped a check, and still have timed the kernel. */
static enum status status_of(const struct held_value *value) {
    bool was_measured = value->samples.count && value->samples.items[0] > 0;
    if (value->is.status == STATUS_SKIPPED && was_measured)
        return STATUS_OK;
    return value->is.status == STATUS_OK && !value->samples.count ? STATUS_FAILED : value->is.status;
}

static const char *reason_of(struct arena *arena, const struct held_value *value) {
    if (value->is.status != STATUS_OK)
        return value->is.reason;
    if (is_blank(value->cell))
        return "the benchmark gave no number";
    const char *unit = *value->is.unit ? arena_printf(arena, " in %s", value->is.unit) : "";
    return arena_printf(arena, "\"%s\" is not a number%s", value->cell, unit);
}

/* Tools leave a blank or a zero for a further metric that they did not measure. */
static bool says_nothing(const struct mapped_rows *rows, const struct held_value *value) {
    if (status_of(value) != STATUS_OK && value->is.status != STATUS_OK)
        return value->is.status != STATUS_INCORRECT || !value->samples.count;
    if (!value->samples.count)
        return !rows->mapping->is_users || is_blank(value->cell);
    return !rows->mapping->is_users && unit_seconds(value->is.unit) > 0 && value->samples.items[0] <= 0;
}

static void check_repetitions(struct reading *reading, struct row *row, struct samples *values) {
    sort_numbers(values->items, values->count);
    if (are_repetitions(values->items, values->count,
                        row->better ? row->better : metric_direction(row->metric, row->unit))) {
        reading_warn(reading,
                     "%s is there %zu times, which are taken as samples; different cases need a param",
                     label_with_params(reading->arena, row->name, &row->params), values->count);
        return;
    }
    row->status = STATUS_FAILED;
    row->reason =
        arena_printf(reading->arena,
                     "%zu records give its %s, from %g to %g, which is too far apart for repetitions; "
                     "map a field that tells the cases apart to a param",
                     values->count, row->metric, values->items[0], values->items[values->count - 1]);
}

static int add_series(const struct mapped_rows *rows, struct row row, const struct held_values *series,
                      struct error *err) {
    struct arena *arena = rows->reading->arena;
    const struct held_value *first = series->items[0];
    struct samples samples = {0}, one_of_each = {0};
    row.metric = first->is.metric;
    row.unit = first->is.unit;
    row.better = first->is.better;
    EACH (each, series) {
        const struct held_value *value = *each;
        if (each == series->items || status_severity(status_of(value)) > status_severity(row.status)) {
            row.status = status_of(value);
            row.reason = row.status == STATUS_OK ? NULL : reason_of(arena, value);
        }
        EACH (sample, &value->samples)
            LIST_PUSH(arena, &samples, unit_convert(*sample, value->is.unit, row.unit));
        if (value->samples.count)
            LIST_PUSH(arena, &one_of_each, unit_convert(value->samples.items[0], value->is.unit, row.unit));
    }
    if (row.status == STATUS_OK && one_of_each.count > 1 && rows->mapping->repeats == REPEATS_CHECKED)
        check_repetitions(rows->reading, &row, &one_of_each);
    if (!samples.count || (row.status != STATUS_OK && row.status != STATUS_INCORRECT))
        return reading_add_unmeasured(rows->reading, &row, row.status, row.reason, err);
    row_take_samples(&row, &samples);
    return reading_add(rows->reading, &row, err);
}

static int add_row(const struct mapped_rows *rows, struct mapped_row *held, struct arena *scratch,
                   struct error *err) {
    struct {
        LIST_OF(struct held_values *);
    } all = {0};
    struct map by_metric = {.arena = scratch};
    LIST_SORT(&held->values, by_rank);
    EACH (each, &held->values) {
        const struct mapped_value *value = &(*each)->is;
        bool is_first_metric = text_equal(value->metric, held->values.items[0]->is.metric);
        if (!is_first_metric && says_nothing(rows, *each))
            continue;
        const char *key =
            arena_printf(scratch, "%s\n%s", value->metric, unit_seconds(value->unit) > 0 ? "s" : value->unit);
        struct held_values *series = map_get(&by_metric, key);
        if (!series || rows->mapping->repeats == REPEATS_NUMBERED) {
            series = ARENA_NEW(scratch, struct held_values);
            map_add(&by_metric, key, series);
            LIST_PUSH(scratch, &all, series);
        }
        LIST_PUSH(scratch, series, *each);
    }
    EACH (series, &all)
        if (add_series(rows, held->row, *series, err))
            return -1;
    return 0;
}

/* Where a file has one device, its rows must continue the series of a run on the next one. */
static void tell_devices_apart(struct mapped_rows *rows) {
    bool has_several = false;
    const char *first = NULL;
    EACH (held, rows) {
        first = first ? first : (*held)->row.device;
        has_several |= (*held)->row.device && !text_equal((*held)->row.device, first);
    }
    EACH (held, rows)
        if (has_several && (*held)->row.device)
            pairs_set(rows->reading->arena, &(*held)->row.params, DEVICE_PARAM, (*held)->row.device);
}

int mapped_rows_add(struct mapped_rows *rows, struct error *err) {
    struct reading *reading = rows->reading;
    char mark;
    size_t line;
    if (!rows->mapping->is_users) /* the tool is known to write decimal points */
        rows->decimals.either.cell = NULL;
    if (decimal_mark_of(&mark, &line, &rows->decimals, reading->options->decimal, err))
        return line ? fail_within(err, "%s:%zu", reading->name, line) : fail_within(err, "%s", reading->name);
    tell_devices_apart(rows);
    EACH (held, rows) {
        struct arena scratch = {0};
        EACH (value, &(*held)->values)
            if ((*value)->cell)
                read_cell(&scratch, *value, mark);
        int result = add_row(rows, *held, &scratch, err);
        arena_free(&scratch);
        if (result)
            return fail_within(err, "%s", reading->name);
    }
    return 0;
}
