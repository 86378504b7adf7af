/* Is every expected row there? */
#ifndef KERNLAP_JUDGE_COVERAGE_H
#define KERNLAP_JUDGE_COVERAGE_H

#include "model/record.h"

struct expected_row {
    struct row row; /* its place, status and reason; no value */
    const char *variant, *shard;
};

struct coverage {
    struct {
        LIST_OF(struct expected_row);
    } rows;
    /* Units that went wrong although each of their rows is fine: one that crashed on its way out, say. */
    struct {
        LIST_OF(const struct outcome *);
    } unwell_units;
    size_t counts[STATUS_COUNT]; /* of rows */
    bool complete;
};

struct coverage coverage_of(struct arena *arena, const struct record *record);

#endif
