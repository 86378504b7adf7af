#include "formats/row_grid.h"

/* Each metric is written for each of the row's points, whether it was measured there or not. */
enum { MOST_METRICS = 256 };

static const char *point_key(struct arena *arena, const struct row *row) {
    return row_key(arena, &(struct row){.name = row->name, .params = row->params});
}

const struct grid_point *row_grid_point(const struct row_grid *grid, const struct row *row) {
    return map_get(&grid->points, point_key(grid->points.arena, row));
}

const struct row *grid_point_metric(const struct grid_point *point, const char *metric) {
    EACH (line, point)
        if (text_equal((*line)->metric, metric))
            return *line;
    return NULL;
}

static int check_same(const char **first, const char *found, const char *what, struct error *err) {
    *first = *first ? *first : found;
    if (found && !text_equal(*first, found))
        return fail_input(err, "holds one %s, but there are \"%s\" and \"%s\"; choose one with --%s", what,
                          *first, found, what);
    return 0;
}

static struct grid_point *point_for(struct arena *arena, struct row_grid *grid, const struct row *line) {
    struct grid_row *row = map_get(&grid->rows, line->name);
    if (!row) {
        map_add(&grid->rows, line->name, row = ARENA_NEW(arena, struct grid_row));
        LIST_PUSH(arena, grid, row);
        *row = (struct grid_row){.name = line->name, .metrics.arena = arena};
    }
    const char *key = point_key(arena, line);
    struct grid_point *point = map_get(&grid->points, key);
    if (!point) {
        map_add(&grid->points, key, point = ARENA_NEW(arena, struct grid_point));
        LIST_PUSH(arena, row, point);
        point->status = line->status;
    }
    return point;
}

static int add_line(struct arena *arena, struct row_grid *grid, const struct row *line, struct error *err) {
    struct grid_point *point = point_for(arena, grid, line);
    struct grid_row *row = map_get(&grid->rows, line->name);
    if (line->metric && map_add(&row->metrics, line->metric, line) && row->metrics.count > MOST_METRICS)
        return fail_input(err, "%s has more than %d metrics", line->name, MOST_METRICS);
    const struct row *twin = grid_point_metric(point, line->metric);
    if (twin && (twin->value.value != line->value.value || twin->status != line->status ||
                 !text_equal(twin->unit, line->unit)))
        return fail_input(err, "%s has two different results; choose one with --suite or --run",
                          label_with_params(arena, line->name, &line->params));
    if (!twin)
        LIST_PUSH(arena, point, line);
    const char *suite = row->items[0]->items[0]->suite;
    if (suite && line->suite && !text_equal(suite, line->suite))
        return fail_input(err, "%s is in the suites \"%s\" and \"%s\"; choose one with --suite", line->name,
                          suite, line->suite);
    if (status_severity(line->status) > status_severity(point->status))
        point->status = line->status;
    grid->device = grid->device ? grid->device : line->device;
    return 0;
}

int row_grid_make(struct arena *arena, struct row_grid *grid, const struct row_table *table,
                  struct error *err) {
    const char *run = NULL, *platform = NULL, *node = NULL;
    *grid = (struct row_grid){.rows.arena = arena, .points.arena = arena};
    EACH (item, table)
        if (check_same(&run, item->run->id, "run", err) ||
            check_same(&platform, item->row.platform, "platform", err) ||
            check_same(&node, item->row.node, "node", err) || add_line(arena, grid, &item->row, err))
            return -1;
    return 0;
}
