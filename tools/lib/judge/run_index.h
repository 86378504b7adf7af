/* The rows of one run, arranged to be judged or to be judged against. */
#ifndef KERNLAP_JUDGE_RUN_INDEX_H
#define KERNLAP_JUDGE_RUN_INDEX_H

#include "base/map.h"
#include "model/record.h"

/* The lines of one row at one point: one for each metric. */
struct line_group {
    LIST_OF(const struct row *);
    struct {
        LIST_OF(const struct row *);
    } measured;           /* the first line that is ok, of each metric */
    struct map by_metric; /* those but the lead, so that the usual row of one metric needs no table */
    const struct row *worst;
    const struct row *lead;        /* the first that is ok: the gated one. NULL if none is */
    const struct outcome *outcome; /* NULL for an imported row */
};

struct run_index {
    const struct record *record;
    bool planned; /* its units say what is expected; otherwise its baseline does */
    LIST_OF(struct line_group *);
    struct map by_row;
};

/* The index points into the record. */
struct run_index run_index_of(struct arena *arena, const struct record *record);
struct run_index run_index_of_rows(struct arena *arena, struct rows rows);

/* The group with the place, name and params of `like`, or NULL. */
const struct line_group *run_index_find(const struct run_index *index, const struct row *like);

/* Whether it has a good value and no bad line. The group may be NULL. */
bool group_is_measured(const struct line_group *group);

/* The line that is ok and has this metric, or NULL. The group may be NULL. */
const struct row *group_metric(const struct line_group *group, const char *metric);

/* Holds the place_key of each suite and platform that has a row. */
struct map run_index_places(struct arena *arena, const struct run_index *index);
const char *place_key(struct arena *arena, const struct row *row);

#endif
