/* What the readers of Triton's CSV and of its printed tables share. Nothing in either tells the axes from the
 * measured lines. */
#ifndef KERNLAP_FORMATS_TRITON_COLUMNS_H
#define KERNLAP_FORMATS_TRITON_COLUMNS_H

#include "formats/csv.h"

struct triton_column {
    enum { COLUMN_LINE, COLUMN_AXIS, COLUMN_DERIVED, COLUMN_SPREAD } role;
    const char *name, *unit; /* the unit is "" if the header has none */
    const char *metric;      /* of a spread, whose name is that of its line */

    /* What its cells hold. */
    size_t numbers, words;
    int decimals;  /* the most that any number needs */
    size_t padded; /* numbers that end in so many zeros that they were hardly measured */
    bool nonzero;
};

/* Counts one cell. */
void triton_column_note(struct triton_column *column, const char *cell, char mark);

/* The unit at the end of "Triton (GB/s)" or "Triton (Time (ms))", or NULL. It must be a time or a rate. */
const char *triton_header_unit(struct arena *arena, const char *header);

/* Sets each column's role, name and unit. Fails, naming the option, where the cells leave room for doubt. */
int triton_columns_assign(struct triton_column *columns, const struct csv_table *table, struct error *err);

/* The direction that a label gives, such as "(Memory (MB))", if every line has it. Then it is the plot's, and
 * no part of one line's name. */
enum direction triton_label_direction(struct arena *arena, const struct triton_column *columns,
                                      const struct strings *header);

/* Reads a table whose header has been found. */
int triton_read_plot(struct csv_table *table, const char *name, struct error *err);

bool triton_is_printed(const char *text);
int triton_read_printed(struct reading *reading, const char *text, struct error *err);

#endif
