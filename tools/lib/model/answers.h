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

/* The status of the whole unit: fine only if it ended well, and wrote every row and no bad one. */
struct explained_status attempt_status(struct arena *arena, const struct attempt *attempt,
                                       const struct unit_key *unit);

#endif
