/* Tells a Triton table's axes from its measured lines, which nothing in the file marks. */
#ifndef KERNLAP_FORMATS_TRITON_COLUMNS_H
#define KERNLAP_FORMATS_TRITON_COLUMNS_H

#include "formats/csv.h"

struct triton_column {
    enum { COLUMN_LINE, COLUMN_AXIS, COLUMN_DERIVED } role;
    const char *name, *unit; /* the unit is "" if the header has none */

    /* What its cells hold. */
    size_t numbers, words;
    int decimals; /* the most that any number needs */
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

#endif
