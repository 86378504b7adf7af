/* Our own CSV, and any table that has at least its columns `row` (or `name`) and `value`. */
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "formats/csv.h"
#include "formats/document.h"
#include "formats/readers.h"

/* A field, a param or an export label. */
struct csv_column {
    const struct field *field;
    const char *param, *label;
    bool is_unknown; /* a param only because no field has its name */
};

static bool has_column(const struct strings *header, const char *name) {
    EACH (cell, header)
        if (strcasecmp(*cell, name) == 0)
            return true;
    return false;
}

static bool is_header(const struct strings *cells, const struct strings *next, size_t widest) {
    (void)next, (void)widest;
    return (has_column(cells, "row") || has_column(cells, "name")) && has_column(cells, "value");
}

static bool find_table(struct reading *reading, struct csv_table *table) {
    (void)reading;
    return csv_find_header(table, is_header);
}

static struct csv_column column_named(const struct csv_table *table, const char *name,
                                      struct strings *unknown) {
    if (strncasecmp(name, PARAM_PREFIX, strlen(PARAM_PREFIX)) == 0)
        return (struct csv_column){.param = name + strlen(PARAM_PREFIX)};
    if (text_starts_with(name, LABEL_PREFIX))
        return (struct csv_column){.param = name, .label = name + strlen(LABEL_PREFIX)};
    if (strcasecmp(name, "name") == 0 && !has_column(&table->header, "row"))
        name = "row";
    /* People write "Sample count" for sample_count. */
    const char *slug = text_slug(table->reading->arena, name, 20);
    for (const struct field *field = csv_columns.fields; field < csv_columns.fields + csv_columns.count;
         field++)
        if (!csv_spans_columns(field) && (strcasecmp(name, field->name) == 0 ||
                                          (field->kind == FIELD_COUNT && text_equal(slug, "sample-count"))))
            return (struct csv_column){.field = field};
    LIST_PUSH(table->reading->arena, unknown, name);
    return (struct csv_column){.param = name, .is_unknown = true};
}

static int name_columns(struct csv_table *table, struct csv_column *columns, bool *numeric,
                        struct error *err) {
    struct arena *arena = table->reading->arena;
    struct map seen = {.arena = arena};
    struct strings unknown = {0};
    for (size_t i = 0; i < table->header.count; i++) {
        struct csv_column column = columns[i] = column_named(table, table->header.items[i], &unknown);
        numeric[i] = column.field && column.field->kind == FIELD_NUMBER;
        if (!map_add(&seen, column.field ? column.field->name : arena_printf(arena, ".%s", column.param), ""))
            return fail_input(err, "the column \"%s\" is there twice", table->header.items[i]);
    }
    if (unknown.count)
        reading_warn(table->reading, "these columns are read as params: %s",
                     strings_join(arena, &unknown, ", "));
    return 0;
}

static int read_choice(int *choice, const char *const *names, const char *cell, struct error *err) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcasecmp(names[*choice], cell) == 0)
            return 0;
    return fail_input(err, "\"%.40s\" is unknown", cell);
}

static int read_cell(const struct field *field, void *member, const char *cell, char mark,
                     struct error *err) {
    double number;
    switch (field->kind) {
    case FIELD_NUMBER:
        if (csv_is_no_number(cell))
            return 0;
        if (!csv_number(&number, cell, mark))
            return fail_input(err, "\"%.40s\" is not a number with a decimal %s", cell,
                              mark == ',' ? "comma" : "point");
        *(struct number *)member = (struct number){number, true};
        return 0;
    case FIELD_COUNT:
        if (!csv_number(&number, cell, mark) || number < 0 || number >= INT_MAX || number != (int)number)
            return fail_input(err, "\"%.40s\" is not a count", cell);
        *(int *)member = (int)number;
        return 0;
    case FIELD_DATE:
        return date_parse(member, cell, err);
    case FIELD_CHOICE:
        return read_choice(member, field->detail, cell, err);
    case FIELD_BOOL:
        *(bool *)member = strcasecmp(cell, "true") == 0;
        if (!*(bool *)member && strcasecmp(cell, "false") != 0)
            return fail_input(err, "\"%.40s\" is not true or false", cell);
        return 0;
    default:
        *(const char **)member = csv_unguard(cell);
        return 0;
    }
}

struct csv_layout {
    struct csv_column *columns;
    char mark;
};

/* Params stay as they are typed, since "1,024" may be a list. */
static void set_param(struct reading *reading, struct arena *arena, struct row *row, const char *name,
                      const char *cell, char mark) {
    pairs_set(arena, &row->params, name, csv_unguard(cell));
    double number;
    if (cell[strspn(cell, mark == '.' ? "0123456789.eE+-" : "0123456789,eE+-")] &&
        csv_number(&number, cell, mark))
        reading_warn(reading, "the param %s=%s is kept as text, and so is another series than %s=%s", name,
                     cell, name, number_label(arena, number));
}

/* As a param, a misspelt "status" would leave a wrong answer `ok`. A column such as "stages" is no slip. */
static bool is_slip_for_status(const char *column, const char *cell) {
    const char *wanted = "status";
    int status;
    return read_choice(&status, status_names, cell, &(struct error){0}) == 0 &&
           text_nearest(column, &(struct strings){&wanted, 1, 0});
}

static int add_record(void *context, const struct csv_table *table, struct arena *scratch,
                      const struct strings *cells, struct error *err) {
    const struct csv_layout *layout = context;
    struct pairs labels = {0};
    struct row_line line = {0};
    for (size_t i = 0; i < cells->count; i++) {
        const struct field *field = layout->columns[i].field;
        const char *cell = cells->items[i];
        bool is_last_byte = i + 1 == cells->count && !*table->at && table->at[-1] == table->separator;
        if (!*cell && is_last_byte && field && field->presence == ALWAYS)
            return fail_input(err, "\"%s\" is empty; the file may be cut short", field->name);
        if (*cell && !field && layout->columns[i].is_unknown &&
            is_slip_for_status(layout->columns[i].param, cell))
            return fail_input(err, "the column \"%s\" is unknown; did you mean \"status\"?",
                              layout->columns[i].param);
        if (*cell && layout->columns[i].label)
            pairs_set(scratch, &labels, layout->columns[i].label, csv_unguard(cell));
        else if (*cell && !field)
            set_param(table->reading, scratch, &line.row, layout->columns[i].param, cell, layout->mark);
        else if (*cell && read_cell(field, (char *)&line + field->offset, cell, layout->mark, err))
            return fail_within(err, "\"%s\"", field->name);
    }
    line.row.export_labels = labels.count ? &labels : NULL;
    if (!line.row.name)
        return fail_input(err, "\"row\" is empty");
    if (!line.row.value.known && line.row.status == STATUS_OK)
        return fail_input(err, "%s has no value, and no status that says why", line.row.name);
    if (line.row.value.known && !line.row.unit && !line.row.metric && !line.row.better &&
        !table->reading->options->unit && !table->reading->options->better)
        reading_warn(table->reading, "%s has no unit, and is taken for a time; give --unit or --better",
                     line.row.name);
    return row_complete(&line, err) ? -1 : reading_add_line(table->reading, &line, table->record_line, err);
}

static int read_table(struct reading *reading, struct csv_table *table, struct error *err) {
    struct csv_column *columns = ARENA_ARRAY(reading->arena, struct csv_column, table->header.count);
    bool *numeric = ARENA_ARRAY(reading->arena, bool, table->header.count);
    char mark;
    if (name_columns(table, columns, numeric, err) || csv_decimal_mark(&mark, table, numeric, err))
        return -1;
    return csv_visit(table, add_record, &(struct csv_layout){columns, mark}, err);
}

const struct reader csv_reader = {.name = "csv",
                                  .file_endings = ".csv",
                                  .names_are_ours = true,
                                  .find_table = find_table,
                                  .read_table = read_table};
