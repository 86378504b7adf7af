#include "formats/table_edits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/unit_names.h"

static bool is_listed(const char *const *names, const char *name) {
    while (names && *names && !text_equal(*names, name))
        names++;
    return names && *names;
}

/* A table may have both "n" and "N", so a column that is wanted as it stands is never taken for another. */
bool header_has_column(const struct mapping *mapping, const struct strings *header, const char *name) {
    EACH (column, header)
        if (text_equal(*column, name) ||
            (strcasecmp(*column, name) == 0 && !is_listed(mapping->required, *column)))
            return true;
    return false;
}

static const char *respelled(struct arena *arena, const struct strings *known, const struct strings *header,
                             const char *column, bool lowers_the_rest) {
    if (strings_contain(known, column))
        return column;
    EACH (name, known)
        if (strcasecmp(*name, column) == 0 && !strings_contain(header, *name))
            return *name;
    if (!lowers_the_rest)
        return column;
    char *lower = arena_copy(arena, column);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

void table_respell_header(const struct mapping *mapping, struct csv_table *table) {
    struct arena *arena = table->reading->arena, scratch = {0};
    struct strings known = {0}, typed = {0};
    bool is_retyped = false;
    for (const char *const *name = mapping->required; name && *name; name++) {
        LIST_PUSH(&scratch, &known, *name);
        is_retyped |= !strings_contain(&table->header, *name);
    }
    for (const char *const *name = mapping->capitalised; is_retyped && name && *name; name++)
        LIST_PUSH(&scratch, &known, *name);
    for (const struct value_rule *value = mapping->values; value && value->field && !mapping->split; value++)
        LIST_PUSH(&scratch, &known, value->field);
    EACH (column, &table->header)
        LIST_PUSH(&scratch, &typed, *column);
    size_t named = 0;
    EACH (column, &table->raw_header)
        if (**column) {
            *column = respelled(arena, &known, &typed, *column, is_retyped && !mapping->is_users);
            table->header.items[named++] = *column;
        }
    arena_free(&scratch);
}

static const char *cell_in(const struct csv_table *table, const struct strings *cells, const char *column) {
    for (size_t i = 0; i < cells->count && i < table->raw_header.count; i++)
        if (text_equal(table->raw_header.items[i], column))
            return cells->items[i];
    return "";
}

static const char *without_brackets(struct arena *arena, const char *cell) {
    bool has_them =
        (*cell == '(' && text_ends_with(cell, ")")) || (*cell == '[' && text_ends_with(cell, "]"));
    return has_them ? arena_copy_bytes(arena, cell + 1, strlen(cell) - 2) : cell;
}

/* "usec" is "us", and "TFLOPS" is "TFLOP/s". */
static bool is_same_unit(const char *one, const char *other) {
    if (unit_seconds(one) > 0)
        return unit_seconds(one) == unit_seconds(other);
    for (; *one || *other; one++, other++) {
        one += *one == '/';
        other += *other == '/';
        if (!*one || tolower((unsigned char)*one) != tolower((unsigned char)*other))
            return false;
    }
    return true;
}

int table_line_gives_units(const struct mapping *mapping, const struct csv_table *table,
                           const struct strings *cells, struct error *err) {
    EACH (cell, cells)
        if (csv_is_number(*cell))
            return 0;
    int found = 0;
    for (const struct value_rule *value = mapping->values; value && value->field; value++) {
        const char *unit = without_brackets(table->reading->arena, cell_in(table, cells, value->field));
        bool is_ours = *unit && is_same_unit(unit, value->unit);
        if (!is_ours && !word_is_time_or_rate(unit))
            continue;
        if (!is_ours && !strchr(value->unit, '{'))
            return fail_input(err, "this line of units has \"%s\" in %s, but it is read as \"%s\"",
                              value->field, unit, value->unit);
        found = 1;
    }
    return found;
}

static bool is_label_among(const char *label, const char *const *words) {
    size_t length = strlen(label) - text_ends_with(label, ":");
    for (; *words; words++)
        if (strlen(*words) == length && strncasecmp(label, *words, length) == 0)
            return true;
    return false;
}

static bool is_value_column(const struct mapping *mapping, const char *column) {
    for (const struct value_rule *value = mapping->values; value && value->field; value++)
        if (text_equal(value->field, column))
            return true;
    return false;
}

/* A benchmark may time a stage called "total", and then that line has its params as the others do. "sum" and
 * "mean" are also kernels, so they need a capital and a blank param besides. */
const char *table_summary_label(const struct mapping *mapping, const struct csv_table *table,
                                const struct strings *cells) {
    const char *label = "";
    for (size_t i = 0; i < cells->count && !*label; i++)
        label = cells->items[i];
    bool is_plain = is_label_among(
        label, NAMES("total", "totals", "grand total", "average", "avg", "geomean", "geometric mean"));
    if (!is_plain &&
        !(isupper((unsigned char)*label) && is_label_among(label, NAMES("sum", "mean", "median"))))
        return NULL;
    bool has_blank = false, has_param = false;
    for (const char *const *column = mapping->required; column && *column; column++) {
        const char *cell = cell_in(table, cells, *column);
        if (cell == label || is_value_column(mapping, *column))
            continue;
        bool is_blank = !*cell || text_equal(cell, "-");
        has_blank |= is_blank;
        has_param |= !is_blank;
    }
    return !has_param && (is_plain || has_blank) ? label : NULL;
}
