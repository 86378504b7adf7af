/* The outcome, as result lines for the tools and as a table for a person. */
#ifndef KERNLAP_SERVING_REPORT_H
#define KERNLAP_SERVING_REPORT_H

#include "figures.h"

struct report {
    const char *row; /* NULL leaves it to the suite's variant */
    int batch;
    double short_length; /* of the mean reply, if it is less than was asked; or else 0 */
    const char *path;    /* of the result lines; NULL for the table alone */
};

/* Tries the file at once, so that a bad path costs no measuring. */
int report_check(const struct report *report, struct error *err);

int report_figures(struct arena *arena, const struct report *report, const struct figures *figures,
                   struct error *err);
int report_failure(struct arena *arena, const struct report *report, const char *reason, struct error *err);

#endif
