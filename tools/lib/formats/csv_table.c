#include "formats/csv.h"

#include <stdlib.h>
#include <string.h>

#define GUARDED_STARTS "=+-@' \t\r\n"

enum { LONGEST_CELL = 1 << 20 };

static size_t blank_length(const struct csv_table *table, const char *at) {
    if (at[0] == '\xc2' && at[1] == '\xa0') /* a no-break space */
        return 2;
    return *at == ' ' || (*at == '\t' && table->separator != '\t');
}

static void skip_blanks(struct csv_table *table) {
    for (size_t length; (length = blank_length(table, table->at));)
        table->at += length;
}

static bool at_cell_end(const struct csv_table *table) {
    return !*table->at || *table->at == table->separator || *table->at == '\n' || *table->at == '\r';
}

static int take_quoted(struct csv_table *table, struct text *cell, struct error *err) {
    for (table->at++; *table->at != '"' || table->at[1] == '"'; table->at++) {
        if (cell->length >= LONGEST_CELL)
            return fail_input(err, "a quote is not closed within %d MiB", LONGEST_CELL >> 20);
        if (!*table->at)
            return fail_input(err, "a quote is not closed; the file may be cut short");
        table->at += *table->at == '"' || (*table->at == '\r' && table->at[1] == '\n');
        table->line += *table->at == '\n';
        text_add_bytes(cell, table->at, 1);
    }
    table->at++;
    skip_blanks(table);
    return at_cell_end(table) ? 0 : fail_input(err, "text follows a closing quote");
}

static int take_plain(struct csv_table *table, struct text *cell, struct error *err) {
    const char *start = table->at, *end = start;
    while (!at_cell_end(table)) {
        end = ++table->at;
        skip_blanks(table);
        if (end - start > LONGEST_CELL)
            return fail_input(err, "a cell is longer than %d MiB", LONGEST_CELL >> 20);
    }
    text_add_bytes(cell, start, (size_t)(end - start));
    return 0;
}

static void end_line(struct csv_table *table) {
    table->at += strcspn(table->at, "\r\n");
    table->at += strspn(table->at, "\r");
    table->at += *table->at == '\n';
    table->line++;
}

int csv_take_cells(struct csv_table *table, struct arena *arena, struct strings *cells, struct error *err) {
    table->record_line = table->line;
    for (*cells = (struct strings){0};; table->at++) {
        struct text cell = {.arena = arena};
        skip_blanks(table);
        if (*table->at == '"' ? take_quoted(table, &cell, err) : take_plain(table, &cell, err))
            return -1;
        if (cells->count == MOST_COLUMNS)
            return fail_input(err, "has more than %d columns", MOST_COLUMNS);
        LIST_PUSH(arena, cells, text_string(&cell));
        if (*table->at != table->separator)
            break;
    }
    end_line(table);
    return 0;
}

size_t csv_filled_cells(const struct strings *cells) {
    size_t filled = 0;
    EACH (cell, cells)
        filled += **cell != '\0';
    return filled;
}

static void set_header(struct csv_table *table, const struct strings *cells) {
    struct arena *lasting = table->reading->arena;
    table->raw_header = table->header = (struct strings){0};
    EACH (name, cells) {
        const char *copy = arena_copy(lasting, *name);
        LIST_PUSH(lasting, &table->raw_header, copy);
        if (*copy)
            LIST_PUSH(lasting, &table->header, copy);
    }
}

bool csv_try_header(struct csv_table *table, const char *separators, cells_test *is_header, void *context) {
    struct arena scratch = {0};
    /* A copy, so that a quote which is not closed is looked for no further than the line goes. */
    const char *line = arena_copy_bytes(&scratch, table->at, strcspn(table->at, "\r\n"));
    bool found = false;
    for (const char *separator = text_is_utf8(line) ? separators : ""; *separator && !found; separator++) {
        struct csv_table alone = {.at = line, .separator = *separator};
        struct strings cells;
        found = csv_take_cells(&alone, &scratch, &cells, &(struct error){0}) == 0 &&
                (cells.count > 1 || !separator[1]) && (!is_header || is_header(context, &cells));
        if (found) {
            set_header(table, &cells);
            table->separator = *separator;
            table->record_line = table->line;
            end_line(table);
        }
    }
    arena_free(&scratch);
    return found;
}

struct early_record {
    struct strings cells;
    struct csv_table after;
};

static bool find_with_separator(struct csv_table *table, struct arena *arena, header_test *is_header) {
    struct early_record *early = ARENA_ARRAY(arena, struct early_record, MOST_TITLE_LINES + 1);
    size_t count = 0, widest = 0;
    for (size_t tried = 0; *table->at && tried < MOST_TITLE_LINES; tried++) {
        struct csv_table before = *table;
        struct strings cells;
        struct error unused;
        if (csv_take_cells(table, arena, &cells, &unused)) { /* a title need not be CSV */
            if (cells.count == MOST_COLUMNS && !table->reading->crowded_line)
                table->reading->crowded_line = before.line;
            *table = before;
            end_line(table);
        } else if (csv_filled_cells(&cells)) {
            early[count++] = (struct early_record){cells, *table};
            widest = csv_filled_cells(&cells) > widest ? csv_filled_cells(&cells) : widest;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (csv_filled_cells(&early[i].cells) < 2 || !is_header(&early[i].cells, &early[i + 1].cells, widest))
            continue;
        *table = early[i].after;
        set_header(table, &early[i].cells);
        return true;
    }
    return false;
}

bool csv_find_header(struct csv_table *table, header_test *is_header) {
    bool found = false;
    for (const char *separator = CSV_SEPARATORS; *separator && !found; separator++) {
        struct arena scratch = {0};
        table->separator = *separator;
        table->at = table->text;
        table->line = 1;
        found = find_with_separator(table, &scratch, is_header);
        arena_free(&scratch);
    }
    return found;
}

/* Files that were joined repeat it. */
static bool is_header_again(const struct csv_table *table, const struct strings *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (i >= table->raw_header.count || !text_equal(cells->items[i], table->raw_header.items[i]))
            return false;
    return cells->count == table->raw_header.count;
}

/* pandas and R number the rows in a first column that has no name. */
static bool is_row_number(const struct csv_table *table, size_t column, const char *cell) {
    return column == 0 && !cell[strspn(cell, "0123456789")] && strtoull(cell, NULL, 10) <= table->records;
}

int csv_keep_named(struct csv_table *table, struct strings *cells, struct error *err) {
    size_t kept = 0;
    table->records++;
    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = cells->items[i];
        if (!text_is_utf8(cell))
            return fail_input(err, "is not UTF-8 text; save the file as UTF-8");
        if (i < table->raw_header.count && *table->raw_header.items[i])
            cells->items[kept++] = cell;
        else if (*cell && !is_row_number(table, i, cell))
            return fail_input(err, "\"%.40s\" is in column %zu, which has no header%s", cell, i + 1,
                              table->separator == ',' ? "; a cell that holds a comma needs quotes" : "");
    }
    cells->count = kept;
    if (kept < table->header.count)
        return fail_input(err, "has %zu of the header's %zu cells%s", kept, table->header.count,
                          *table->at ? "" : "; the file may be cut short");
    return 0;
}

int csv_next(struct csv_table *table, struct arena *arena, struct strings *cells, struct error *err) {
    if (!table->records)
        EACH (name, &table->header)
            if (!text_is_utf8(*name))
                return fail_input(err, "is not UTF-8 text; save the file as UTF-8");
    while (*table->at) {
        /* An empty row is passed over before it costs any memory. */
        const char blanks[] = {' ', '\t', table->separator, '\0'};
        if (strchr("\r\n", table->at[strspn(table->at, blanks)])) {
            end_line(table);
            continue;
        }
        if (csv_take_cells(table, arena, cells, err))
            return -1;
        if (csv_filled_cells(cells) && !is_header_again(table, cells))
            return csv_keep_named(table, cells, err) ? -1 : 1;
    }
    return 0;
}

int csv_visit(struct csv_table *table, record_visitor *visit, void *context, struct error *err) {
    int more = 1;
    while (more > 0) {
        struct arena scratch = {0};
        struct strings cells;
        more = csv_next(table, &scratch, &cells, err);
        if (more > 0 && visit(context, table, &scratch, &cells, err))
            more = -1;
        arena_free(&scratch);
    }
    return more;
}

const char *csv_guard(struct arena *arena, const char *text) {
    bool negative_number = text[0] == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789.")];
    return strchr(GUARDED_STARTS, *text) && !negative_number ? arena_printf(arena, "'%s", text) : text;
}

const char *csv_unguard(const char *cell) {
    return cell[0] == '\'' && strchr(GUARDED_STARTS, cell[1]) ? cell + 1 : cell;
}
