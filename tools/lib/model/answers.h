/* What the lines of one attempt mean for the rows that its unit owes. */
#ifndef KERNLAP_MODEL_ANSWERS_H
#define KERNLAP_MODEL_ANSWERS_H

#include "model/attempt.h"

struct answer {
    struct explained_status result; /* a row that was written keeps its own, whatever happened afterwards */
    bool written;
};

/* One for each of the unit's `rows`, in their order. */
struct answer *attempt_answers(struct arena *arena, const struct attempt *attempt,
                               const struct unit_key *unit);

/* A line with no value for each of the suite's `metrics` that an expected row was measured without. */
struct rows attempt_lacking_metrics(struct arena *arena, const struct attempt *attempt,
                                    const struct unit_key *unit);

/* A competitor's row never fails anything, so whatever went wrong with it counts as `skipped`. The status of
 * any other row is returned as it is. */
struct explained_status excuse_competitor(struct arena *arena, const struct unit_key *unit,
                                          const struct pairs *params, struct explained_status result);

/* The status of the whole unit: fine only if it ended well, and wrote every row with its metrics, and no bad
 * one. It is not excused. */
struct explained_status attempt_status(struct arena *arena, const struct attempt *attempt,
                                       const struct unit_key *unit);

#endif
