/* A table in CSV as spreadsheets and people leave it: any usual separator, a title above, empty rows. */
#ifndef KERNLAP_FORMATS_CSV_H
#define KERNLAP_FORMATS_CSV_H

#include "formats/reading.h"

enum { MOST_COLUMNS = 4096, MOST_TITLE_LINES = 100 };

/* Start with `{.reading = reading, .text = text}`. A copy reads on from the same place by itself. */
struct csv_table {
    struct reading *reading;
    const char *text;
    char separator;
    struct strings header; /* the named columns */
    struct strings raw_header;
    const char *at;
    size_t line, record_line; /* of `at`, and of the record last read */
    size_t records;
};

/* Says whether these cells are the header. `widest` is the most filled cells that any early line has. */
typedef bool header_test(const struct strings *cells, const struct strings *next, size_t widest);

/* Finds the separator and the header. `next` is the record below, and is empty if there is none. */
bool csv_find_header(struct csv_table *table, header_test *is_header);

/* Reads the next record: a cell for each named column. Returns 1, 0 at the end, or -1. */
int csv_next(struct csv_table *table, struct arena *arena, struct strings *cells, struct error *err);

/* `scratch` and the cells live only during the visit. */
typedef int record_visitor(void *context, const struct csv_table *table, struct arena *scratch,
                           const struct strings *cells, struct error *err);

/* Visits the records that are left. */
int csv_visit(struct csv_table *table, record_visitor *visit, void *context, struct error *err);

size_t csv_filled_cells(const struct strings *cells);

/* Puts an apostrophe before text that a spreadsheet would run as a formula, and takes it off again. An
 * apostrophe alone is the empty text, where an empty cell would mean none. */
const char *csv_guard(struct arena *arena, const char *text);
const char *csv_unguard(const char *cell);

/* Numbers in a table, with a decimal point or a decimal comma, and perhaps with their thousands marked. */

/* Finds the table's mark, '.' or ',', from the cells of the chosen columns; NULL chooses all. Fails where the
 * file leaves it open or has both. The table is not moved on, but on failure has the line at fault. */
int csv_decimal_mark(char *mark, struct csv_table *table, const bool *columns, struct error *err);

/* Returns whether the cell is a finite number with this mark. */
bool csv_number(double *number, const char *cell, char mark);
bool csv_is_number(const char *cell);

/* Empty, or one of the spellings of NaN and infinity. */
bool csv_is_no_number(const char *cell);

/* The columns of our own CSV, for its reader and its writer. They are the fields of a rows file. */
#define PARAM_PREFIX "params." /* each param has a column, named with this in front */
#define LABEL_PREFIX "export_labels."

/* Their offsets are in a struct row_line. The one FIELD_PAIRS stands for the params' columns. */
extern const struct schema csv_columns;

#endif
