/* Numbers in a table, with a decimal point or a decimal comma, and perhaps with their thousands marked. */
#ifndef KERNLAP_FORMATS_CSV_NUMBERS_H
#define KERNLAP_FORMATS_CSV_NUMBERS_H

#include "formats/csv_table.h"

/* Finds the table's mark, '.' or ',', from the cells of the chosen columns; NULL chooses all. Fails where the
 * file leaves it open or has both. The table is not moved on, but on failure has the line at fault. */
int csv_decimal_mark(char *mark, struct csv_table *table, const bool *columns, struct error *err);

/* Returns whether the cell is a finite number with this mark. */
bool csv_number(double *number, const char *cell, char mark);
bool csv_is_number(const char *cell);

/* Empty, or one of the spellings of NaN and infinity. */
bool csv_is_no_number(const char *cell);

#endif
