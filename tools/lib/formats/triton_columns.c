#include "formats/triton_columns.h"

#include <math.h>
#include <string.h>

#include "formats/csv.h"
#include "formats/unit_names.h"

/* A setting such as a dropout of 0.25 has few decimals, and a measurement has the six that Triton prints. */
enum { SETTING_DECIMALS = 2, MOST_DECIMALS = 6, ROWS_BEYOND_CHANCE = 4 };

void triton_column_note(struct triton_column *column, const char *cell, char mark) {
    double number;
    if (!csv_number(&number, cell, mark)) {
        column->words += !csv_is_no_number(cell);
        return;
    }
    column->numbers++;
    column->padded += strchr(cell, mark) && text_ends_with(cell, "000");
    column->nonzero |= number != 0;
    while (column->decimals < MOST_DECIMALS) {
        double scaled = fabs(number) * pow(10, column->decimals);
        if (fabs(scaled - round(scaled)) <= 1e-14 * scaled)
            break;
        column->decimals++;
    }
}

/* The opening bracket of the label that ends the header, or NULL. */
static const char *label_start(const char *header) {
    size_t depth = 0;
    if (!text_ends_with(header, ")"))
        return NULL;
    for (const char *at = header + strlen(header); at-- > header;) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return at > header ? at : NULL;
    }
    return NULL;
}

static const char *label_of(struct arena *arena, const char *header) {
    const char *start = label_start(header);
    return start ? arena_copy_bytes(arena, start + 1, strlen(start) - 2) : NULL;
}

const char *triton_header_unit(struct arena *arena, const char *header) {
    const char *label = label_of(arena, header), *inner = label ? label_of(arena, label) : NULL;
    if (inner && unit_is_time_or_rate(inner))
        return inner;
    return label && unit_is_time_or_rate(label) ? label : NULL;
}

static const char *without_label(struct arena *arena, const char *header) {
    size_t length = (size_t)(label_start(header) - header);
    while (length > 1 && header[length - 1] == ' ')
        length--;
    return arena_copy_bytes(arena, header, length);
}

/* A label that is neither a unit nor empty may be part of the name, as in "Triton (FP8)". */
static bool name_column(struct arena *arena, struct triton_column *column, const char *header) {
    const char *unit = triton_header_unit(arena, header);
    bool labelled = unit || (label_start(header) && text_ends_with(header, "()"));
    column->name = labelled ? without_label(arena, header) : header;
    column->unit = unit ? unit : "";
    return labelled;
}

/* Triton ends every line's header with the plot's label, which need not be a unit that we know. */
static size_t columns_before_shared_label(struct arena *arena, const struct strings *header, size_t count) {
    const char *label = label_of(arena, header->items[count - 1]);
    size_t first = count - 1;
    while (label && first > 1 && text_equal(label_of(arena, header->items[first - 1]), label))
        first--;
    return first < count - 1 ? first : count;
}

static int assign_given(struct triton_column *columns, const struct csv_table *table, struct error *err) {
    const struct strings *axes = &table->reading->options->axis_columns;
    EACH (axis, axes)
        if (!strings_contain(&table->header, *axis))
            return fail_input(err, "--axis-columns: there is no column \"%s\"%s", *axis,
                              text_suggest(table->reading->arena, *axis, &table->header));
    for (size_t i = 0; i < table->header.count; i++)
        if (strings_contain(axes, table->header.items[i]))
            columns[i].role = COLUMN_AXIS;
    return 0;
}

static bool could_be_axis(const struct triton_column *column) {
    return column->words || (column->numbers && !column->decimals && !*column->unit);
}

/* Axes come first, and hold words or whole numbers. Returns the column that casts doubt on that, or NULL. */
static const struct triton_column *doubtful_column(const struct triton_column *columns, size_t axes,
                                                   size_t count, size_t rows) {
    int decimals = 0;
    if (axes == count)
        return &columns[count - 1];
    for (size_t i = 1; i < axes; i++) /* such as a line that says OOM at one point */
        if (columns[i].words && columns[i].decimals)
            return &columns[i];
    for (size_t i = axes; i < count; i++) {
        if (columns[i].words)
            return &columns[i];
        decimals = columns[i].decimals > decimals ? columns[i].decimals : decimals;
    }
    /* A line that always failed is all zeros, and one that was rounded may be whole by chance. */
    const struct triton_column *last = &columns[axes - 1], *first = &columns[axes];
    if (axes > 1 && !last->words &&
        (!last->nonzero || (decimals <= SETTING_DECIMALS && rows < ROWS_BEYOND_CHANCE)))
        return last;
    bool is_rounder = first->decimals <= SETTING_DECIMALS && decimals > SETTING_DECIMALS + 1;
    bool is_padded = first->padded == first->numbers && axes + 1 < count;
    return first->numbers && !*first->unit && (is_rounder || is_padded) ? first : NULL;
}

/* Someone has moved or renamed columns if an axis looks measured, and a line does not. */
static const struct triton_column *misplaced_column(const struct triton_column *columns, size_t axes,
                                                    size_t count) {
    bool looks_measured = *columns[0].unit || columns[0].decimals > SETTING_DECIMALS + 1;
    for (size_t i = 1; i < count; i++) {
        if (i < axes && columns[i].decimals == MOST_DECIMALS)
            return &columns[i];
        if (looks_measured && !*columns[i].unit && could_be_axis(&columns[i]))
            return &columns[0];
    }
    return NULL;
}

static int refuse(const struct triton_column *column, struct error *err) {
    return fail_input(err, "\"%s\" may be an axis or a measurement; name the axes with --axis-columns",
                      column->name);
}

static int count_axes_by_cells(size_t *axes, const struct triton_column *columns, size_t count,
                               const struct csv_table *table, struct error *err) {
    size_t most = columns_before_shared_label(table->reading->arena, &table->header, count);
    for (*axes = 1; *axes < most && count > 2 && could_be_axis(&columns[*axes]);)
        ++*axes;
    /* Right after the first column, the label leaves no doubt. */
    const struct triton_column *doubt =
        count > 2 && most > 1 ? doubtful_column(columns, *axes, count, table->records) : NULL;
    if (doubt)
        return refuse(doubt, err);
    struct strings names = {table->header.items, *axes, 0};
    if (*axes > 1)
        reading_warn(table->reading, "%s are taken for the axes; --axis-columns names others",
                     strings_join(table->reading->arena, &names, ", "));
    return 0;
}

/* Some scripts put the unit in a line's name, as in "Ours-GB/s". The name stays whole, as it names the
 * series. */
static void take_units_from_names(struct arena *arena, struct triton_column *columns, size_t first,
                                  size_t count) {
    for (size_t i = first; i < count; i++) {
        const char *unit = *columns[i].unit ? NULL : unit_in_name(arena, columns[i].name);
        if (unit && columns[i].role == COLUMN_LINE)
            columns[i].unit = unit;
    }
}

/* "Ours-CV" and "Ours-GB/s-min" say more about the line "Ours-GB/s". As lines, they would be gated. */
static void find_spread(struct arena *arena, struct triton_column *columns, size_t count,
                        struct triton_column *column) {
    static const char *const endings[] = {"cv", "std", "stdev", "stddev", "min", "max"};
    const char *ending = NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        ending = text_ends_with(column->name, endings[i]) ? endings[i] : ending;
    size_t stem = ending ? strlen(column->name) - strlen(ending) : 0;
    if (stem < 2 || !strchr("-_ ", column->name[--stem]))
        return;
    for (const struct triton_column *line = columns; line < columns + count; line++) {
        if (line == column || line->role != COLUMN_LINE || strncmp(line->name, column->name, stem) != 0)
            continue;
        const char *rest = line->name + stem, *unit = unit_in_name(arena, line->name);
        bool is_its_line = !*rest || (unit && text_equal(rest + 1, unit));
        /* "Torch" and "Torch-max" may well be two kernels. */
        if (is_its_line && (*ending != 'm' || unit)) {
            column->role = COLUMN_SPREAD;
            column->name = line->name;
            column->metric = ending;
            column->unit = *ending == 'm' ? line->unit : "";
            return;
        }
    }
}

static int assign_axes(struct triton_column *columns, const struct csv_table *table, struct error *err) {
    struct arena *arena = table->reading->arena;
    struct map seen = {.arena = arena};
    size_t count = table->header.count, axes = 1;
    if (count > 3 && text_equal(table->header.items[count - 1], "Diff")) /* one line less the other */
        columns[--count].role = COLUMN_DERIVED;
    for (size_t i = 0; i < count; i++) {
        if (!map_add(&seen, table->header.items[i], ""))
            return fail_input(err, "the column \"%s\" is there twice", table->header.items[i]);
        if (!name_column(arena, &columns[i], table->header.items[i]))
            axes = i + 1;
    }
    if (table->reading->options->axis_columns.count)
        return assign_given(columns, table, err);
    /* Triton labels every line or none, so a label further left means that the header is not its own. */
    bool labels_tell = axes < count;
    for (size_t i = 1; i < axes; i++)
        labels_tell &= !*columns[i].unit;
    if (!labels_tell)
        take_units_from_names(arena, columns, 1, count);
    if (!labels_tell && count_axes_by_cells(&axes, columns, count, table, err))
        return -1;
    if (misplaced_column(columns, axes, count))
        return refuse(misplaced_column(columns, axes, count), err);
    for (size_t i = 0; i < axes; i++)
        columns[i].role = COLUMN_AXIS;
    return 0;
}

int triton_columns_assign(struct triton_column *columns, const struct csv_table *table, struct error *err) {
    struct arena *arena = table->reading->arena;
    size_t count = table->header.count;
    if (assign_axes(columns, table, err))
        return -1;
    count -= columns[count - 1].role == COLUMN_DERIVED;
    take_units_from_names(arena, columns, 0, count);
    for (size_t i = 0; i < count; i++)
        if (columns[i].role == COLUMN_LINE)
            find_spread(arena, columns, count, &columns[i]);
    return 0;
}

enum direction triton_label_direction(struct arena *arena, const struct triton_column *columns,
                                      const struct strings *header) {
    const char *shared = NULL;
    for (size_t i = 0; i < header->count; i++) {
        if (columns[i].role != COLUMN_LINE)
            continue;
        const char *label = label_of(arena, header->items[i]);
        if (!label || (shared && !text_equal(label, shared)))
            return BETTER_UNKNOWN;
        shared = label;
    }
    return shared ? metric_direction(shared, "") : BETTER_UNKNOWN;
}
