/* One run on one platform, arranged as dashboards want it: rows, their points, and each point's metrics. */
#ifndef KERNLAP_FORMATS_ROW_GRID_H
#define KERNLAP_FORMATS_ROW_GRID_H

#include "model/row_table.h"

/* A row at one set of params. */
struct grid_point {
    LIST_OF(const struct row *); /* never empty */
    enum status status;          /* the worst of its lines' */
};

struct grid_row {
    const char *name;
    LIST_OF(struct grid_point *);
    struct map metrics;
};

struct row_grid {
    LIST_OF(struct grid_row *);
    struct map rows, points;
    const char *device; /* the first that is named */
};

/* Keeps the order of arrival. Fails, naming the option that chooses, on more than one run, platform or node,
 * and on a series that has two values. */
int row_grid_make(struct arena *arena, struct row_grid *grid, const struct row_table *table,
                  struct error *err);

/* The point with the name and params of this row, or NULL. */
const struct grid_point *row_grid_point(const struct row_grid *grid, const struct row *row);

/* NULL if the point has no such line. */
const struct row *grid_point_metric(const struct grid_point *point, const char *metric);

#endif
