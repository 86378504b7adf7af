/* Chooses rows by their place or run, and moves them to another suite or platform. */
#ifndef KERNLAP_FORMATS_ROW_FILTER_H
#define KERNLAP_FORMATS_ROW_FILTER_H

#include "model/row.h"

/* Each may be NULL. */
struct row_filter {
    const char *suite, *platform, *node, *run;
    const char *as_suite, *as_platform;
};

/* What a filter has met so far. Start with `{.arena = arena}`. */
struct filter_state {
    struct arena *arena;
    size_t offered, taken;
    const char *suite, *platform; /* of the first row taken that had one */
    const char *example;          /* the place of a row that was left out */
};

bool row_filter_given(const struct row_filter *filter);

/* Returns 1 for a row to take, now in its new place, and 0 for one to leave. Fails rather than put two suites
 * or two platforms under one name. */
int row_filter_apply(const struct row_filter *filter, struct filter_state *state, struct row *row,
                     const struct run_info *run, struct error *err);

/* Fails if rows were offered and none was taken. */
int row_filter_finish(const struct filter_state *state, struct error *err);

#endif
