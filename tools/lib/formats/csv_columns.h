/* The columns of our own CSV, for its reader and its writer. They are the fields of a rows file. */
#ifndef KERNLAP_FORMATS_CSV_COLUMNS_H
#define KERNLAP_FORMATS_CSV_COLUMNS_H

#include "model/row.h"

/* Each param has a column of its own, named with this in front. */
#define PARAM_PREFIX "params."

/* Their offsets are in a struct row_line. The one FIELD_PAIRS stands for the params' columns. */
extern const struct schema csv_columns;

#endif
