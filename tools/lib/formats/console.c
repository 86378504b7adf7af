#include "formats/console.h"

#include <ctype.h>
#include <string.h>

#define ESCAPE "\033"
#define NO_BREAK_SPACE "\xc2\xa0"
#define LINE_ENDS "\r\n"

/* Colours and cursor moves are ESC [ ... LETTER. A title or a link is ESC ] ... and ends in a bell or ESC \.
 */
static const char *after_escape(const char *at) {
    if (at[1] == ']') {
        at += 2 + strcspn(at + 2, "\a" ESCAPE LINE_ENDS);
        return at + (*at == '\a');
    }
    const char *end =
        at[1] == '[' ? at + 2 + strspn(at + 2, "0123456789:;<=>? !") : at + 1 + strspn(at + 1, "()");
    return end + (isgraph((unsigned char)*end) != 0);
}

const char *console_plain(struct arena *arena, const char *text) {
    if (!strstr(text, ESCAPE) && !strstr(text, NO_BREAK_SPACE))
        return text;
    char *plain = arena_alloc(arena, strlen(text) + 1, 1), *out = plain;
    while (*text) {
        if (*text == *ESCAPE) {
            text = after_escape(text);
        } else if (text_starts_with(text, NO_BREAK_SPACE)) {
            *out++ = ' ';
            text += strlen(NO_BREAK_SPACE);
        } else {
            *out++ = *text++;
        }
    }
    return plain;
}

const char *console_next_line(const char *line) {
    line += strcspn(line, LINE_ENDS);
    line += strspn(line, "\r");
    return line + (*line == '\n');
}

const char *console_line(struct arena *arena, const char *line) {
    size_t length = strcspn(line, LINE_ENDS);
    while (length && isblank((unsigned char)line[length - 1]))
        length--;
    const char *copy = arena_copy_bytes(arena, line, length);
    return text_is_utf8(copy) ? copy : text_valid_utf8(arena, copy);
}

bool console_is_rule(const char *line) {
    size_t length = strcspn(line, LINE_ENDS);
    return strspn(line, "-=+:| \t") == length && (memchr(line, '-', length) || memchr(line, '=', length));
}

/* What stands in one place of a table's lines, counted in characters. */
enum { IN_HEADER = 1, IN_BODY = 2 };

struct table_layout {
    struct strings lines; /* the header first; empty for one that is no part of the table */
    unsigned char *filled;
    bool *starts_column;
    size_t width;
};

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static size_t width_of(const char *line) {
    size_t width = 0;
    for (; *line; line++)
        width += starts_character(*line);
    return width;
}

/* A message amid or after the table has single spaces, and a width of its own. */
static bool is_aligned_like(const char *line, const char *header) {
    return !console_is_rule(line) && !strchr(line, '\t') &&
           (strstr(line, "  ") || width_of(line) == width_of(header));
}

static void measure_lines(struct arena *arena, struct table_layout *layout) {
    EACH (line, &layout->lines)
        layout->width = width_of(*line) > layout->width ? width_of(*line) : layout->width;
    layout->filled = ARENA_ARRAY(arena, unsigned char, layout->width + 1);
    layout->starts_column = ARENA_ARRAY(arena, bool, layout->width + 1);
    EACH (line, &layout->lines) {
        size_t place = 0;
        for (const char *at = *line; *at; at++) {
            if (*at != ' ' && starts_character(*at))
                layout->filled[place] |= line == layout->lines.items ? IN_HEADER : IN_BODY;
            place += starts_character(*at);
        }
    }
}

/* A column starts after places that are empty in every line. But a name or a cell may hold single spaces too,
 * so one empty place only parts two columns that each have both a name and cells, outside brackets. */
static void find_columns(struct table_layout *layout) {
    const char *header = layout->lines.items[0];
    unsigned in_column = 0;
    bool is_first = true;
    int brackets = 0;
    for (size_t place = 0; place < layout->width;) {
        size_t gap = 0, end;
        for (; place < layout->width && !layout->filled[place]; place++, gap++)
            header += *header != '\0';
        unsigned in_piece = 0;
        bool is_label = *header == '(', is_in_brackets = brackets > 0;
        for (end = place; layout->filled[end]; end++) {
            in_piece |= layout->filled[end];
            brackets += (*header == '(') - (*header == ')');
            for (header += *header != '\0'; !starts_character(*header);)
                header++;
        }
        bool follows_numbering = is_first && in_column == IN_BODY && (in_piece & IN_HEADER);
        bool both_whole =
            in_column == (IN_HEADER | IN_BODY) && (in_piece & IN_HEADER) && !is_in_brackets && !is_label;
        if (in_column && (gap > 1 || follows_numbering || (both_whole && (in_piece & IN_BODY)))) {
            layout->starts_column[place] = true;
            in_column = 0;
            is_first = false;
        }
        in_column |= in_piece;
        place = end;
    }
}

static void add_with_tabs(struct text *out, const struct table_layout *layout, const char *line) {
    size_t place = 0;
    for (const char *at = line; *at; at++) {
        if (starts_character(*at) && layout->starts_column[place++])
            text_add_bulk(out, "\t", 1);
        text_add_bulk(out, at, 1);
    }
    text_add_bulk(out, "\n", 1);
}

const char *console_table_with_tabs(struct arena *arena, const char **at) {
    struct table_layout layout = {0};
    const char *header = console_line(arena, *at);
    LIST_PUSH(arena, &layout.lines, header);
    *at = console_next_line(*at);
    for (const char *line; *(line = console_line(arena, *at)); *at = console_next_line(*at))
        LIST_PUSH(arena, &layout.lines, is_aligned_like(line, header) ? line : "");
    measure_lines(arena, &layout);
    find_columns(&layout);
    struct text out = {.arena = arena};
    EACH (line, &layout.lines)
        add_with_tabs(&out, &layout, *line);
    return text_string(&out);
}
