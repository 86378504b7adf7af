/* Rows with their runs, in the order in which they came, and lean enough for millions. */
#ifndef KERNLAP_MODEL_ROW_TABLE_H
#define KERNLAP_MODEL_ROW_TABLE_H

#include "base/map.h"
#include "model/row.h"

/* A history repeats the same few names a million times, so each is kept once. A zeroed one is empty. */
struct row_keeper {
    struct map texts, params, runs;
};

/* Each returns a copy that lives in `arena`, which must be the same at every call. */
struct row row_keep(struct arena *arena, struct row_keeper *keeper, const struct row *row);
const struct run_info *run_keep(struct arena *arena, struct row_keeper *keeper, const struct run_info *run);

struct run_row {
    struct row row;
    /* Never NULL, but all zero where the source names no run. Rows that say the same of theirs share it. */
    const struct run_info *run;
};

/* A zeroed one is empty. */
struct row_table {
    LIST_OF(struct run_row);
    struct row_keeper keeper;
};

/* Copies both. The items may move. */
void row_table_add(struct arena *arena, struct row_table *table, const struct row *row,
                   const struct run_info *run);

#endif
