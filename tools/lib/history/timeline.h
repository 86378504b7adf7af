/* Many runs, turned into a list of values for each series. Lean enough for millions of them. */
#ifndef KERNLAP_HISTORY_TIMELINE_H
#define KERNLAP_HISTORY_TIMELINE_H

#include "judge/run_index.h"
#include "model/row_table.h"

/* What a value was measured under. Points that agree on all of it share one. */
struct conditions {
    const char *unit, *device, *driver, *revision;
    enum direction better;
    const struct unit_key *owner; /* the unit that measured it; NULL if it was imported */
    bool on_cpu;
    bool accounted; /* its run was held to the rule that no series leaves the gate undeclared */
};

struct point {
    double value;
    const struct conditions *conditions;
    const struct run_info *run;
    bool leads; /* it was its row's first metric */
};

struct series {
    struct row name; /* only its place, name, params and metric are set */
    LIST_OF(struct point);
};

struct series_list {
    LIST_OF(const struct series *);
};

/* Start with `{.arena = arena}`. */
struct timeline {
    struct arena *arena;
    LIST_OF(struct series *);
    struct {
        LIST_OF(const struct run_info *);
    } runs;
    /* Set by a reader that takes only a part of a store. */
    bool is_cut;         /* there may be older runs */
    int64_t newest_date; /* of any run that it saw, trials aside */
    struct map by_key, conditions, owners;
    struct row_keeper keeper;
};

/* Copies the run's good measurements. With `places`, from run_index_places, it takes only theirs. Runs must
 * come in order of date, or in the reverse order with timeline_reverse to follow. Returns the copy of the
 * run. */
const struct run_info *timeline_add(struct timeline *timeline, const struct run_index *index,
                                    const struct map *places);
void timeline_reverse(struct timeline *timeline);

/* Orders points by their runs, oldest first. */
int point_compare(const void *left, const void *right);

/* The row that a point stands for. */
struct row point_row(const struct series *series, const struct point *point);

#endif
