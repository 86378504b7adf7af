/* Finds one culprit in a range. Private to this folder. */
#ifndef KERNLAP_SEARCH_LOCATE_H
#define KERNLAP_SEARCH_LOCATE_H

#include "search/odds.h"

/* The commits after `parent` and up to `last`. All but `last` are unfit. */
struct gap {
    size_t parent, last;
};

struct location {
    struct need need; /* has a base while the search goes on */
    bool is_found;
    struct gap gap; /* the culprit; or else the commits that are still in question */
    struct pair_result test;
};

/* What a test needs if it is not over, or else a need with no base. */
struct need need_of_test(const struct search *search, struct gap ends, const struct pair_result *result);

struct location locate(const struct search *search, const struct range *range);

#endif
