/* How likely each commit of a range is to be the first that is slower, given every pair so far. Private to
 * this folder. */
#ifndef KERNLAP_SEARCH_ODDS_H
#define KERNLAP_SEARCH_ODDS_H

#include "search/steps.h"

/* A stretch of the chain whose last commit is known to be slower than its first. */
struct range {
    size_t good, bad;
    double size, noise; /* of one pair's difference, as costs */
    bool by_best;
};

/* Returns a chance for each place of the chain, which is 0 unless it is after `good` and up to `bad`. With
 * `may_be_split`, the slowdown may also have come in several steps. */
double *odds_of_first_step(struct arena *arena, const struct search *search, const struct range *range,
                           bool may_be_split);

#endif
