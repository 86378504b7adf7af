/* Which of a unit's expected rows a written row stands for. */
#ifndef KERNLAP_MODEL_ROW_MATCH_H
#define KERNLAP_MODEL_ROW_MATCH_H

#include "base/map.h"
#include "model/plan.h"

/* A unit's expected names, arranged so that a look-up costs the same however many there are. */
struct expected_names {
    const struct unit_key *unit;
    struct map by_name; /* to the name's place in the unit's `rows` */
    size_t longest;
    char *buffer; /* with room for the longest */
};

/* It points into the unit. */
struct expected_names expected_names_of(struct arena *arena, const struct unit_key *unit);

/* The item of the unit's `rows` that a row of this name answers, or NULL. Of several that would do, the
 * longest, so that "gzip -9" does not hide the absence of "gzip". */
const char *const *row_answers(const struct expected_names *names, const char *name);

/* For a caller that asks about many units in any order. `cache` keeps each unit's names, by its address. */
bool unit_expects_row(struct map *cache, const struct unit_key *unit, const char *name);

#endif
