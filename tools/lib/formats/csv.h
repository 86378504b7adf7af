/* A table in CSV as spreadsheets and people leave it: any usual separator, a title above, empty rows. */
#ifndef KERNLAP_FORMATS_CSV_H
#define KERNLAP_FORMATS_CSV_H

#include "formats/reading.h"

/* The comma is last: a file with another separator may be full of decimal commas. */
#define CSV_SEPARATORS "\t;|,"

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

/* Takes the line at `at` for the header and moves past it, if with one of the separators the test accepts its
 * cells. A NULL test accepts any. */
typedef bool cells_test(void *context, const struct strings *cells);
bool csv_try_header(struct csv_table *table, const char *separators, cells_test *is_header, void *context);

/* The two steps of csv_next: all the cells of the next line, and then only those of the named columns. */
int csv_take_cells(struct csv_table *table, struct arena *arena, struct strings *cells, struct error *err);
int csv_keep_named(struct csv_table *table, struct strings *cells, struct error *err);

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

/* The first number of a kind. */
struct decimal_witness {
    const char *cell;
    size_t line;
};

/* Start with a zeroed one. */
struct decimal_evidence {
    struct decimal_witness point, comma, either;
};

/* Where decimals have commas, cells are parted by semicolons; so elsewhere 1.234 is what it seems. */
void decimal_evidence_add(struct arena *arena, struct decimal_evidence *evidence, const char *cell,
                          size_t line, bool between_semicolons);

/* The mark that is `given` by name, or else the one that the evidence shows. On failure, `line` is at fault.
 */
int decimal_mark_of(char *mark, size_t *line, const struct decimal_evidence *evidence, const char *given,
                    struct error *err);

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

/* Whether the field stands for a column for each of its names, as the params and the labels do. */
bool csv_spans_columns(const struct field *field);

/* Their offsets are in a struct row_line. */
extern const struct schema csv_columns;

#endif
