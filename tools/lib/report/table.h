/* Tables for a person, as aligned text or Markdown. Every cell stays text, whatever it holds. */
#ifndef KERNLAP_REPORT_TABLE_H
#define KERNLAP_REPORT_TABLE_H

#include "base/text.h"

enum report_format { REPORT_TEXT, REPORT_JSON, REPORT_MARKDOWN };

/* The row for a tool's option table. `at` is the offset of an enum report_format. */
#define REPORT_FORMAT_OPTION(at)                                                                             \
    { "format", "F", OPTION_CHOICE, at, "default: text", .choices = CHOICES("text", "json", "markdown") }

struct column {
    const char *title;
    bool numeric; /* aligned to the right */
};

/* A column whose cells are all empty is left out. */
struct table {
    struct arena *arena;
    const struct column *columns;
    size_t column_count;
    struct strings cells;
};

/* Takes one cell for each column; NULL is an empty one. */
void table_add_row(struct table *table, const char *const *cells);
void table_write(struct text *out, const struct table *table, enum report_format format);

/* One line that Markdown shows as it was typed. */
const char *markdown_text(struct arena *arena, const char *text);

#endif
