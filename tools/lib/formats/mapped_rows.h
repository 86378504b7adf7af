/* The values that a mapping has found, held by row until the whole file is read. Only then is it known which
 * of a row's metrics comes first, which values repeat, and what the decimal mark is. */
#ifndef KERNLAP_FORMATS_MAPPED_ROWS_H
#define KERNLAP_FORMATS_MAPPED_ROWS_H

#include "formats/csv.h"
#include "formats/mapping.h"

struct mapped_value {
    size_t rank; /* the lowest is the row's first metric */
    const char *metric, *unit;
    enum direction better;
    enum status status; /* of its record */
    const char *reason;
    double factor;
};

/* Start with a zeroed one, but for the first two members. */
struct mapped_rows {
    struct reading *reading;
    const struct mapping *mapping;
    LIST_OF(struct mapped_row *);
    struct map by_key;
    size_t values;
    struct decimal_evidence decimals;
};

/* Holds a value of the row that has this name, params and device. All are copied. */
int mapped_rows_hold(struct mapped_rows *rows, const struct row *row, const struct mapped_value *value,
                     const struct fields *record, const char *field, struct error *err);

/* Adds them all to the reading. Its errors start with the file's name. */
int mapped_rows_add(struct mapped_rows *rows, struct error *err);

/* Parts a cell such as "1.5 ms" or "**12.5 ± 0.1**" into its number and the unit after it, which may be
 * empty. Returns false if it starts with no number. */
bool cell_split_number(struct arena *arena, const char *cell, const char **number, const char **unit);

#endif
