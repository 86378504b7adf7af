/* The series that a unit or a row stands for, whatever params the benchmark adds. */
#ifndef KERNLAP_JUDGE_SCOPE_H
#define KERNLAP_JUDGE_SCOPE_H

#include "judge/sheet.h"

struct scopes {
    struct arena *arena;
    struct map rows;     /* by place, params and name */
    struct map families; /* by place and params, to the units whose rows' names are not exact */
    struct map shapes_seen;
    LIST_OF(struct pairs); /* one of each set of params' names, so that a search tries only those */
};

struct scopes scopes_of_units(struct arena *arena, const struct sheet *head);

/* What the head accounts for as a whole: a failed or skipped unit, or a row with no value. */
struct scopes scopes_of_gaps(struct arena *arena, const struct sheet *head);

bool scopes_cover(const struct scopes *scopes, const struct row *row);

/* A row that is named after the unit's variant. */
struct row outcome_place(const struct outcome *outcome);

#endif
