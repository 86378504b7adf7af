/* Our own CSV: a line for each metric of each row, and a column for each param. */
#include <string.h>

#include "base/clock.h"
#include "formats/csv.h"
#include "formats/document.h"
#include "formats/writers.h"

/* The status is last, and never empty, so that a line cut anywhere is refused. */
#define RECORD row_line
static const struct field columns[] = {
    FIELD("suite", TEXT, OPTIONAL, row.suite),
    FIELD("platform", TEXT, OPTIONAL, row.platform),
    FIELD("node", TEXT, OPTIONAL, row.node),
    FIELD("row", TEXT, ALWAYS, row.name),
    FIELD("params", PAIRS, OPTIONAL, row.params),
    FIELD("metric", TEXT, OPTIONAL, row.metric),
    FIELD("value", NUMBER, OPTIONAL, row.value),
    FIELD("unit", TEXT, OPTIONAL, row.unit),
    FIELD_OF("better", CHOICE, OPTIONAL, row.better, direction_names),
    FIELD("q1", NUMBER, OPTIONAL, row.q1),
    FIELD("q3", NUMBER, OPTIONAL, row.q3),
    FIELD("sample_count", COUNT, OPTIONAL, row.sample_count),
    FIELD("device", TEXT, OPTIONAL, row.device),
    FIELD("driver", TEXT, OPTIONAL, row.driver),
    FIELD("revision", TEXT, OPTIONAL, row.revision),
    FIELD("export_labels", RARE_PAIRS, OPTIONAL, row.export_labels),
    FIELD("run", TEXT, OPTIONAL, run.id),
    FIELD("commit", TEXT, OPTIONAL, run.commit),
    FIELD("branch", TEXT, OPTIONAL, run.branch),
    FIELD("date", DATE, OPTIONAL, run.date),
    FIELD("trial", BOOL, OPTIONAL, run.trial),
    FIELD("reason", TEXT, OPTIONAL, row.reason),
    FIELD_OF("status", CHOICE, ALWAYS, row.status, status_names),
};
const struct schema csv_columns = SCHEMA(columns);

bool csv_spans_columns(const struct field *field) {
    return field->kind == FIELD_PAIRS || field->kind == FIELD_RARE_PAIRS;
}

/* Quotes for every usual separator, as a spreadsheet picks its own by the user's region. */
static void add_cell(struct strings *line, struct arena *arena, const char *cell) {
    cell = text_is_utf8(cell) ? cell : text_valid_utf8(arena, cell);
    if (strpbrk(cell, ",;|\t\r\n\"") || text_ends_with(cell, " ") || strstr(cell, "\xc2\xa0") ||
        text_starts_with(cell, BYTE_ORDER_MARK)) {
        struct text quoted = {.arena = arena};
        text_add(&quoted, "\"");
        for (const char *at = cell; *at; at++)
            text_add_bytes(&quoted, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        text_add(&quoted, "\"");
        cell = quoted.bytes;
    }
    LIST_PUSH(arena, line, cell);
}

static const char *cell_of(struct arena *arena, const struct field *field, const struct row_line *line) {
    const void *member = (const char *)line + field->offset;
    switch (field->kind) {
    case FIELD_NUMBER:
        return ((const struct number *)member)->known
                   ? number_label(arena, ((const struct number *)member)->value)
                   : "";
    case FIELD_COUNT:
        return *(const int *)member ? arena_printf(arena, "%d", *(const int *)member) : "";
    case FIELD_DATE:
        return line->run.date && !line->run.undated ? date_text(arena, line->run.date) : "";
    case FIELD_CHOICE:
        return ((const char *const *)field->detail)[*(const int *)member];
    case FIELD_BOOL:
        return *(const bool *)member ? "true" : "";
    default:
        return text_equal(*(const char *const *)member, "") ? ""
                                                            : csv_guard(arena, *(const char *const *)member);
    }
}

static const struct pairs *pairs_in(const struct row_line *line, const struct field *field) {
    const void *member = (const char *)line + field->offset;
    return field->kind == FIELD_PAIRS ? member : pairs_or_none(*(const struct pairs *const *)member);
}

/* `all` has the params and labels of every row. With a NULL line, it writes the header. */
static void write_line(FILE *out, const struct row_line *all, const struct row_line *line) {
    struct arena arena = {0};
    struct strings cells = {0};
    for (const struct field *field = csv_columns.fields; field < csv_columns.fields + csv_columns.count;
         field++) {
        if (!csv_spans_columns(field)) {
            add_cell(&cells, &arena, line ? cell_of(&arena, field, line) : field->name);
            continue;
        }
        EACH (pair, pairs_in(all, field)) {
            const char *value = line ? pairs_get(pairs_in(line, field), pair->key)
                                     : arena_printf(&arena, "%s.%s", field->name, pair->key);
            add_cell(&cells, &arena, value ? csv_guard(&arena, value) : "");
        }
    }
    fprintf(out, "%s\n", strings_join(&arena, &cells, ","));
    arena_free(&arena);
}

static int write_table(struct writing *writing, struct error *err) {
    struct pairs labels = {0};
    struct row_line all = {.row.export_labels = &labels};
    EACH (item, writing->rows) {
        pairs_set_all(writing->arena, &all.row.params, &item->row.params);
        pairs_set_all(writing->arena, &labels, pairs_or_none(item->row.export_labels));
        if (all.row.params.count + labels.count + csv_columns.count > MOST_COLUMNS)
            return fail_input(err, "the params would need more than %d columns", MOST_COLUMNS);
    }
    write_line(writing->out, &all, NULL);
    EACH (item, writing->rows)
        write_line(writing->out, &all, &(struct row_line){.row = item->row, .run = *item->run});
    return 0;
}

const struct writer csv_writer = {.name = "csv", .write = write_table};
