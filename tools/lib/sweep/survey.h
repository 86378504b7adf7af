/* What every report shows: each cell beside the one that it is compared with, and the matmuls worth showing.
 */
#ifndef KERNLAP_SWEEP_SURVEY_H
#define KERNLAP_SWEEP_SURVEY_H

#include "sweep/kernel_changes.h"

struct contrast {
    const struct cell *cell;
    const struct cell *reference; /* the base's same cell, or else the first of its kind; may be NULL */
    struct kernel_changes kernel_changes; /* the first `top` of them, and only against a base */
};

struct survey {
    const struct sweep *head, *base; /* the base may be NULL */
    struct {
        LIST_OF(struct contrast);
    } contrasts;
    struct matmuls shown; /* those in the top of any cell, each as in the cell where it ranks highest */
    size_t top;
    enum ranking ranking;
};

struct survey survey_of(struct arena *arena, const struct sweep *head, const struct sweep *base, size_t top,
                        enum ranking ranking);

/* False for a lone trace or run, which has nothing to be compared with. */
bool survey_has_cells(const struct survey *survey);

/* The first `top` of a ranked list. */
struct matmuls survey_top(const struct survey *survey, const struct matmuls *ranked);

/* The matmul's median over that in the reference, less 1. Unknown unless both made the call. */
struct number contrast_change(const struct contrast *contrast, const char *label);

/* A line for each cell of the head that has no figures and should have. Some may be skipped, but not all. */
struct strings survey_problems(struct arena *arena, const struct survey *survey);

#endif
