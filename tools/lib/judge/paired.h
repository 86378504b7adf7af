/* Judges a paired run, and tells its runner when a unit has had enough pairs. */
#ifndef KERNLAP_JUDGE_PAIRED_H
#define KERNLAP_JUDGE_PAIRED_H

#include "judge/match.h"

/* The base's own units by id, where the plan has read the base's suites. */
struct map paired_base_units(struct arena *arena, const struct plan *plan);

/* On what terms a unit is compared. The base sets them, so that a pull request cannot loosen its own gate. */
struct terms {
    const struct unit *base; /* what the base runs; NULL if nothing of it can be compared */
    const struct unit *old;  /* the base's unit of this id, even so */
    double threshold;
};

struct terms paired_terms(const struct plan *plan, const struct map *base_units, const struct unit *unit,
                          struct number asked_threshold);

/* Whether further pairs are not allowed, not needed, or of no use because the base is broken. */
bool paired_is_done(const struct plan *plan, const struct terms *terms, const struct pairing *pairing);

/* `head` is the index of the plan's results. */
void judge_pairs(struct judgement *judgement, const struct run_index *head, const struct plan *plan,
                 const struct policy *policy);

#endif
