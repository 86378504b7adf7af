/* Many runs, turned into a list of values for each series. Lean enough for millions of them. */
#ifndef KERNLAP_JUDGE_TIMELINE_H
#define KERNLAP_JUDGE_TIMELINE_H

#include "judge/sheet.h"
#include "model/row_table.h"

/* What a value was measured under. Points that agree on all of it share one. */
struct conditions {
    const char *unit, *device, *driver, *revision;
    enum direction better;
    struct number threshold;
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

/* Start with `{.arena = arena}`. */
struct timeline {
    struct arena *arena;
    LIST_OF(struct series *);
    struct {
        LIST_OF(const struct run_info *);
    } runs;
    struct map by_key, conditions;
    struct row_keeper keeper;
};

/* Copies the run's good measurements. With `places`, from sheet_places, it takes only theirs. Runs must come
 * in order of date, or in the reverse order with timeline_reverse to follow. Returns the copy of the run. */
const struct run_info *timeline_add(struct timeline *timeline, const struct sheet *sheet,
                                    const struct map *places);
void timeline_reverse(struct timeline *timeline);

/* NULL if it was never measured. */
const struct series *timeline_find(const struct timeline *timeline, const struct row *like);

/* The row that a point stands for. */
struct row point_row(const struct series *series, const struct point *point);

#endif
