/* The tables that Triton's perf_report prints: a plot's name and a colon, and then a pandas frame whose rows
 * are numbered from 0. */
#include <stdlib.h>
#include <string.h>

#include "formats/console.h"
#include "formats/triton_columns.h"

/* The number that starts a row, or -1. */
static long number_of_row(const char *line) {
    size_t digits = strspn(line, "0123456789");
    return digits && line[digits] == ' ' ? strtol(line, NULL, 10) : -1;
}

static const char *next_filled_line(const char *line) {
    do
        line = console_next_line(line);
    while (*line && strchr("\r\n", *line));
    return line;
}

static bool starts_table(const char *title) {
    size_t length = strcspn(title, "\r\n");
    while (length && title[length - 1] == ' ')
        length--;
    if (!length || title[length - 1] != ':')
        return false;
    const char *header = next_filled_line(title);
    return text_starts_with(header, "  ") && number_of_row(header + strspn(header, " ")) < 0 &&
           number_of_row(next_filled_line(header)) == 0;
}

bool triton_is_printed(const char *text) {
    while (*text && !starts_table(text))
        text = console_next_line(text);
    return *text != '\0';
}

/* Reads the table whose title is at `*at`, and moves past it. */
static int read_plot(struct reading *reading, const char **at, struct error *err) {
    struct arena *arena = reading->arena;
    char *name = arena_copy(arena, console_line(arena, *at));
    *strrchr(name, ':') = '\0';
    struct text frame = {.arena = arena};
    *at = next_filled_line(*at);
    for (long row = -1; **at && (row < 0 || number_of_row(*at) == row); row++, *at = next_filled_line(*at))
        text_add(&frame, arena_printf(arena, "%s\n", console_line(arena, *at)));
    const char *start = text_string(&frame);
    if (strstr(start, " ... ") || strstr(start, " \\\n") || text_starts_with(*at, ".."))
        return fail_input(err,
                          "pandas has left out or wrapped a part of the table; give run() a save_path, and "
                          "read its CSV");

    struct csv_table table = {.reading = reading, .line = 1};
    table.text = table.at = console_table_with_tabs(arena, &start);
    if (!csv_try_header(&table, "\t", NULL, NULL) || table.header.count < 2)
        return fail_input(err, "its columns cannot be told apart");
    return triton_read_plot(&table, *name ? name : reading_file_stem(reading, "triton"), err);
}

int triton_read_printed(struct reading *reading, const char *text, struct error *err) {
    while (*text) {
        const char *title = text;
        if (!starts_table(text))
            text = console_next_line(text);
        else if (read_plot(reading, &text, err))
            return fail_within(err, "%s: the table under \"%.100s\"", reading->name,
                               console_line(reading->arena, title));
    }
    return 0;
}
