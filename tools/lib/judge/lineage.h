/* Follows a baseline's series into the head: what the head calls it, and whether the head still owes it.
 *
 * A series may leave the gate only by a change to the suite, because a reviewer sees that in the diff.
 * Whatever a benchmark does at run time is no excuse. This is the one place that tells the two apart. */
#ifndef KERNLAP_JUDGE_LINEAGE_H
#define KERNLAP_JUDGE_LINEAGE_H

#include "judge/run_index.h"

/* One measurement of a baseline. */
struct base_row {
    struct row row;
    const struct unit_key *unit; /* that wrote it; NULL if unknown. A golden value knows only its variant */
    bool leads;                  /* it is gated by default, as it is or was its row's first metric */
};

struct base_rows {
    LIST_OF(struct base_row);
};

/* Every line of the index. */
struct base_rows base_rows_of(struct arena *arena, const struct run_index *index);

struct head_variants {
    LIST_OF(const struct head_variant *);
};

struct lineage {
    struct arena *arena;
    const struct run_index *head;
    struct pairs same_device;
    struct map variants, variants_by_row; /* both to struct head_variant */
    struct head_variants loosely_named;   /* those whose rows are named by another tool */
    struct head_variants renamed;         /* those with `renamed-from` */
    struct map *expected_names;           /* the cache of unit_expects_row */
};

/* `same_device` adds to the names that the head's suites give. */
struct lineage lineage_of(struct arena *arena, const struct run_index *head, const struct pairs *same_device);

/* The row under the name, params and device name that the head would give it. */
struct row lineage_rename(const struct lineage *lineage, const struct base_row *old);

/* The part of that which `renamed-from` decides, for a caller that has one unit and no whole run. A row whose
 * name holds the `former` name of its variant follows it, if `head_names` has the new name and not the old.
 */
struct row lineage_follow_variant(struct arena *arena, const struct row *row, const char *former,
                                  const char *variant, const struct map *head_names);

/* Adds the names of the rows that the unit owes, and of those that the attempt wrote. */
void lineage_note_names(struct map *names, const struct unit_key *unit, const struct attempt *attempt);

/* A unit of the head's variant that continues this renamed row, or NULL. It has the variant's keys. */
const struct unit_key *lineage_successor(const struct lineage *lineage, const struct base_row *old);

/* Whether the head's variant of this unit has the axis. */
bool lineage_has_axis(const struct lineage *lineage, const struct row *row, const struct unit_key *unit,
                      const char *axis);

enum fate {
    FATE_OWED,         /* the head must have it */
    FATE_SET_ASIDE,    /* the suite skips its unit */
    FATE_REMOVED,      /* the suite no longer has it, or has raised its revision */
    FATE_NOT_SELECTED, /* the head is a part of its suite, and this is not in that part */
    FATE_UNCLAIMED,    /* its variant has a new axis, and the suite does not say which value continues it */
};

struct heir {
    enum fate fate;
    const struct outcome *outcome; /* the head's unit that it belongs to, if there is one */
    const char *reason;            /* for a row that is removed or unclaimed */
};

/* `old` must have been renamed. A head with no plan declares nothing, and so owes everything. */
struct heir lineage_heir(const struct lineage *lineage, const struct base_row *old);

#endif
