/* The rows of a run that have no measurement. A benchmark that fails or skips itself rarely names each of its
 * cases, so such a row also stands for the rows that add params to it. */
#ifndef KERNLAP_JUDGE_GAPS_H
#define KERNLAP_JUDGE_GAPS_H

#include "judge/run_index.h"

struct gaps {
    const struct run_index *index;
    LIST_OF(struct pairs); /* one example of each set of params' names, so that a search tries only those */
};

struct gaps gaps_of(struct arena *arena, const struct run_index *index);

/* The failed or skipped row that stands for this one, or NULL. */
const struct line_group *gap_for(const struct gaps *gaps, const struct row *row);

#endif
