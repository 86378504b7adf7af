#include "report/table.h"

#include <string.h>

enum { LONGEST_CELL = 400 };

void table_add_row(struct table *table, const char *const *cells) {
    for (size_t i = 0; i < table->column_count; i++)
        LIST_PUSH(
            table->arena, &table->cells,
            text_printable(table->arena, text_shorten(table->arena, cells[i] ? cells[i] : "", LONGEST_CELL)));
}

/* A code span is the one form in which GitHub makes no link, mention or emoji of anything. */
const char *markdown_text(struct arena *arena, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ,.;=%()'\"-+/";
    text = text_printable(arena, text);
    /* GitHub makes links of these two, though they are plain words. */
    if (!text[strspn(text, plain)] && !strcasestr(text, "www.") && !strcasestr(text, "GH-"))
        return text;
    size_t longest_run = 0;
    struct text inside = {.arena = arena};
    for (const char *at = text; *at; at++) {
        size_t run = strspn(at, "`");
        longest_run = run > longest_run ? run : longest_run;
        text_add(&inside, *at == '|' ? "\\" : ""); /* a table is cut into cells before spans are read */
        text_add_bytes(&inside, at, 1);
        text_add(&inside, at[0] == '\\' && at[1] == '|' ? " " : ""); /* or it would undo that escape */
    }
    char *fence = memset(arena_alloc(arena, longest_run + 2, 1), '`', longest_run + 1);
    const char *padding = longest_run ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s", fence, padding, inside.bytes, padding, fence);
}

static size_t display_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* 0 for a column that is left out. */
static size_t *column_widths(const struct table *table) {
    size_t *widths = ARENA_ARRAY(table->arena, size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t i = column; i < table->cells.count; i += table->column_count) {
            size_t width = display_width(table->cells.items[i]);
            widths[column] = width > widths[column] ? width : widths[column];
        }
        size_t title = strlen(table->columns[column].title);
        widths[column] = widths[column] && title > widths[column] ? title : widths[column];
    }
    return widths;
}

static void write_text_row(struct text *out, const struct table *table, const size_t *widths,
                           const char *const *cells) {
    size_t owed = 0; /* spaces are written only before something, so no line ends in them */
    bool first = true;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        size_t slack = widths[i] - display_width(cells[i]);
        owed += table->columns[i].numeric ? slack : 0;
        for (; *cells[i] && owed; owed--)
            text_add(out, " ");
        /* GitHub's runner obeys a line that starts with "::". */
        text_add(out, first && text_starts_with(cells[i] + strspn(cells[i], " "), "::") ? "\\" : "");
        text_add(out, cells[i]);
        first &= !*cells[i];
        owed += 2 + (table->columns[i].numeric ? 0 : slack);
    }
    text_add(out, "\n");
}

static void write_markdown_row(struct text *out, const struct table *table, const size_t *widths,
                               const char *const *cells) {
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i]) {
            const char *rule = table->columns[i].numeric ? "--:" : "---";
            text_add(out, arena_printf(table->arena, "| %s ",
                                       cells ? markdown_text(table->arena, cells[i]) : rule));
        }
    text_add(out, "|\n");
}

void table_write(struct text *out, const struct table *table, enum report_format format) {
    if (!table->cells.count)
        return;
    const size_t *widths = column_widths(table);
    const char **titles = ARENA_ARRAY(table->arena, const char *, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        titles[i] = table->columns[i].title;
    void (*write_row)(struct text *, const struct table *, const size_t *, const char *const *) =
        format == REPORT_MARKDOWN ? write_markdown_row : write_text_row;
    write_row(out, table, widths, titles);
    if (format == REPORT_MARKDOWN)
        write_row(out, table, widths, NULL);
    for (size_t i = 0; i < table->cells.count; i += table->column_count)
        write_row(out, table, widths, &table->cells.items[i]);
}
