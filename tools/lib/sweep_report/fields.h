/* A matmul as named values, so that JSON and CSV have the same fields. */
#ifndef KERNLAP_SWEEP_REPORT_FIELDS_H
#define KERNLAP_SWEEP_REPORT_FIELDS_H

#include "trace/matmuls.h"

struct named_value {
    const char *name;
    const char *value; /* NULL if there is none */
    bool numeric;
};

struct named_values {
    LIST_OF(struct named_value);
};

/* The names and their order never vary. */
struct named_values fields_of_matmul(struct arena *arena, const struct matmul *matmul);

/* To the nanosecond, with no trailing zeros. */
const char *exact_text(struct arena *arena, double us);

/* NULL if it is unknown. */
const char *number_text(struct arena *arena, struct number number);

#endif
