/* What people do to a table by hand: they retype its header, give units below it, and add a line of totals.
 */
#ifndef KERNLAP_FORMATS_TABLE_EDITS_H
#define KERNLAP_FORMATS_TABLE_EDITS_H

#include "formats/csv.h"
#include "formats/mapping.h"

/* Whether the header has this required column, perhaps in another case. */
bool header_has_column(const struct mapping *mapping, const struct strings *header, const char *name);

/* Gives the table's columns the case in which the mapping knows them. */
void table_respell_header(const struct mapping *mapping, struct csv_table *table);

/* These take all the cells of a line, as csv_take_cells gives them. */

/* Returns 1 if the line gives the units of the values, 0 if not, or -1 if they are not the mapping's. */
int table_line_gives_units(const struct mapping *mapping, const struct csv_table *table,
                           const struct strings *cells, struct error *err);

/* The label of a line that sums up the others, such as "Total"; or NULL. */
const char *table_summary_label(const struct mapping *mapping, const struct csv_table *table,
                                const struct strings *cells);

#endif
