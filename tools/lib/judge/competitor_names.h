/* Holds the names in a suite's `competitors` against the rows that a run has. */
#ifndef KERNLAP_JUDGE_COMPETITOR_NAMES_H
#define KERNLAP_JUDGE_COMPETITOR_NAMES_H

#include "model/finding.h"

/* NULL unless the unit's `competitors` matches no row of its suite, or has a name that matches none and is
 * close to one that a row has. Any other name may be of a library that this platform lacks. */
const char *why_competitors_are_misnamed(const struct judgement *judgement, const struct unit_key *unit);

#endif
