/* The CSV of Triton's perf_report: a column for each axis, then one for each line of the plot. The file's
 * name is the plot's, and becomes the row. */
#include <string.h>

#include "formats/csv.h"
#include "formats/document.h"
#include "formats/proposal.h"
#include "formats/readers.h"
#include "formats/triton_columns.h"

#define LINE_PARAM "line"

struct triton_plot {
    const char *name;
    char mark;
    enum direction better; /* of the lines whose unit gives none */
    struct triton_column *columns;

    /* How the cells before the very last are printed, and how that one is. */
    size_t fractions, usual_decimals, last_decimals;
    bool decimals_vary;
};

static bool is_header(const struct strings *cells, const struct strings *next, size_t widest) {
    size_t first = 0, numbers = 0;
    while (!*cells->items[first])
        first++;
    EACH (cell, next)
        numbers += csv_is_number(*cell);
    /* An unnamed column may number the rows, and a line with more cells than the header is an error later. */
    size_t filled = csv_filled_cells(cells);
    return !csv_is_number(cells->items[first]) && numbers && next->count >= filled &&
           (filled + (first > 0) >= widest || (filled == next->count && numbers == filled));
}

/* Triton names a column after what was run, as in "Torch (ms)", where others write "Time (ms)". */
static bool names_a_measure(struct arena *arena, const char *header) {
    return measure_kind_of(arena_copy_bytes(arena, header, strcspn(header, "("))) != MEASURE_UNKNOWN;
}

/* Triton prints even a whole axis with six decimals, and newer versions end each line's name with one unit.
 * Any other table of numbers may be anybody's, and its columns may hold anything. */
static bool has_signature(const struct csv_table *table) {
    struct arena *arena = table->reading->arena;
    const char *unit = triton_header_unit(arena, table->header.items[table->header.count - 1]);
    bool is_labelled = unit != NULL;
    EACH (name, &table->header) {
        const char *own = triton_header_unit(arena, *name);
        is_labelled &=
            own ? text_equal(own, unit) && !names_a_measure(arena, *name) : !name_is_incidental(*name);
    }
    struct csv_table ahead = *table;
    struct strings cells;
    if (is_labelled || csv_next(&ahead, arena, &cells, &(struct error){0}) <= 0)
        return is_labelled;
    EACH (cell, &cells)
        if (csv_is_number(*cell))
            return text_ends_with(*cell, ".000000") || text_ends_with(*cell, ",000000");
    return false;
}

static bool find_table(struct reading *reading, struct csv_table *table) {
    return csv_find_header(table, is_header) &&
           (reading->options->format || reading->options->axis_columns.count || has_signature(table));
}

static size_t printed_decimals(const char *cell, char mark) {
    const char *found = strrchr(cell, mark);
    return found ? strlen(found + 1) : 0;
}

static int note_record(void *context, const struct csv_table *table, struct arena *scratch,
                       const struct strings *cells, struct error *err) {
    (void)scratch, (void)err;
    struct triton_plot *plot = context;
    for (size_t i = 0; i < cells->count; i++) {
        triton_column_note(&plot->columns[i], cells->items[i], plot->mark);
        plot->last_decimals = printed_decimals(cells->items[i], plot->mark);
        if (plot->last_decimals && (*table->at || i + 1 < cells->count)) {
            plot->decimals_vary |= plot->fractions++ && plot->last_decimals != plot->usual_decimals;
            plot->usual_decimals = plot->last_decimals;
        }
    }
    return 0;
}

/* Triton prints every number with the same decimals and ends every line, which gives away a cut. */
static int survey(struct triton_plot *plot, struct csv_table *table, struct error *err) {
    if (csv_visit(table, note_record, plot, err))
        return -1;
    if (!plot->decimals_vary && plot->fractions > 1 && plot->last_decimals < plot->usual_decimals &&
        !strchr("\r\n", table->at[-1]))
        return fail_input(err, "the file ends in the middle of a number; if it is whole, end its last line");
    return 0;
}

static int add_cell(struct reading *reading, struct row row, const struct triton_column *column,
                    const char *cell, char mark, struct error *err) {
    row.unit = *column->unit || !reading->options->unit ? column->unit : reading->options->unit;
    row.metric = unit_metric(row.unit);
    if (unit_direction(row.unit))
        row.better = unit_direction(row.unit);
    double number = 0;
    const bool is_number = csv_number(&number, cell, mark);
    if (column->role == COLUMN_SPREAD)
        return is_number && number > 0
                   ? reading_add_metric(reading, &row, column->metric, number, column->unit, err)
                   : 0;
    if (!row.better && !reading->options->better)
        reading_warn(reading,
                     "nothing says whether more or less is better for \"%s\"; give --unit or --better",
                     column->name);
    row.value = (struct number){number, is_number};
    if (!row.value.known && !csv_is_no_number(cell))
        return fail_input(err,
                          "\"%s\": \"%.40s\" is not a number; if the column is an axis, give --axis-columns",
                          column->name, cell);
    if (!row.value.known)
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, "the benchmark gave no number", err);
    return reading_add(reading, &row, err);
}

static int add_record(void *context, const struct csv_table *table, struct arena *scratch,
                      const struct strings *cells, struct error *err) {
    const struct triton_plot *plot = context;
    struct row row = {.name = plot->name, .better = plot->better};
    for (size_t i = 0; i < cells->count; i++) {
        double number;
        bool numeric = csv_number(&number, cells->items[i], plot->mark);
        if (plot->columns[i].role == COLUMN_AXIS)
            pairs_set(scratch, &row.params, table->header.items[i],
                      numeric ? number_label(scratch, number) : cells->items[i]);
    }
    const char *line_param = pairs_get(&row.params, LINE_PARAM) ? "plot_" LINE_PARAM : LINE_PARAM;
    /* A line comes before its spreads, so that it is the one that is gated. */
    for (int spreads = 0; spreads <= 1; spreads++)
        for (size_t i = 0; i < cells->count; i++) {
            if (plot->columns[i].role != (spreads ? COLUMN_SPREAD : COLUMN_LINE))
                continue;
            pairs_set(scratch, &row.params, line_param, plot->columns[i].name);
            if (add_cell(table->reading, row, &plot->columns[i], cells->items[i], plot->mark, err))
                return -1;
        }
    return 0;
}

int triton_read_plot(struct csv_table *table, const char *name, struct error *err) {
    struct reading *reading = table->reading;
    struct triton_plot plot = {
        .name = name, .columns = ARENA_ARRAY(reading->arena, struct triton_column, table->header.count)};
    const struct csv_table start = *table;
    if (csv_decimal_mark(&plot.mark, table, NULL, err) || survey(&plot, table, err))
        return -1;
    table->record_line = start.record_line;
    if (triton_columns_assign(plot.columns, table, err))
        return -1;
    plot.better = triton_label_direction(reading->arena, plot.columns, &table->header);
    *table = start;
    return csv_visit(table, add_record, &plot, err);
}

static int read_table(struct reading *reading, struct csv_table *table, struct error *err) {
    const char *name = reading->options->plot_name;
    return triton_read_plot(table, name ? name : reading_file_stem(reading, "triton"), err);
}

const struct reader triton_reader = {.name = "triton",
                                     .file_endings = ".csv",
                                     .find_table = find_table,
                                     .read_table = read_table,
                                     .is_text = triton_is_printed,
                                     .read_text = triton_read_printed};
