#include "sweep_report/html.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"

EMBED_TEXT(trace_report_style, "tools/lib/sweep_report/report.css");

void html_add(struct text *page, const char *format, ...) {
    char *markup;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&markup, format, arguments) < 0)
        abort();
    va_end(arguments);
    text_add(page, markup);
    free(markup);
}

const char *html_text(struct arena *arena, const char *text) {
    struct text escaped = {.arena = arena};
    for (const char *at = text_printable(arena, text ? text : ""); *at; at++) {
        if (strchr("<>&\"'", *at))
            html_add(&escaped, "&#%d;", *at);
        else
            text_add_bytes(&escaped, at, 1);
    }
    return text_string(&escaped);
}

void html_begin(struct text *page, const char *title) {
    html_add(page,
             "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "style-src 'unsafe-inline'\">\n"
             "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<main>\n",
             html_text(page->arena, title), trace_report_style);
}

void html_end(struct text *page) {
    html_add(page, "</main>\n</body>\n</html>\n");
}

void html_table(struct text *page, const struct table *table) {
    size_t width = table->column_count;
    bool *used = ARENA_ARRAY(page->arena, bool, width);
    if (!table->cells.count)
        return;
    for (size_t i = 0; i < table->cells.count; i++)
        used[i % width] |= *table->cells.items[i] != '\0';
    html_add(page, "<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>");
    for (size_t i = 0; i < width; i++)
        if (used[i])
            html_add(page, "<th%s>%s</th>", table->columns[i].numeric ? " class=\"number\"" : "",
                     table->columns[i].title);
    for (size_t i = 0; i < table->cells.count; i++) {
        html_add(page, "%s", i % width ? "" : "</tr>\n<tr>");
        if (used[i % width])
            html_add(page, "<td%s>%s</td>", table->columns[i % width].numeric ? " class=\"number\"" : "",
                     html_text(page->arena, table->cells.items[i]));
    }
    html_add(page, "</tr>\n</table></div>\n");
}
