/* Which of a unit's expected rows a written row stands for. */
#ifndef KERNLAP_MODEL_ROW_MATCH_H
#define KERNLAP_MODEL_ROW_MATCH_H

#include "model/plan.h"
#include "model/row.h"

/* The expected name that a row of this name answers, or NULL. Of several that would do, the longest, so that
 * "gzip -9" does not hide the absence of "gzip". */
const char *row_answers(const struct unit_key *unit, const char *name);

/* Whether the expected row stands for all that was written, because the suite left the names to the tool. */
bool rows_answer_together(const struct unit_key *unit, const struct rows *written);

#endif
