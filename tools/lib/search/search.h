/* Confirms one suspect and bisects it. It does no I/O: from the evidence so far it gives either the next pair
 * to measure or a ruling. So a search that was stored goes on exactly where it stopped.
 * docs/reference/methods.md gives the method. */
#ifndef KERNLAP_SEARCH_SEARCH_H
#define KERNLAP_SEARCH_SEARCH_H

#include "base/map.h"
#include "model/inquiry.h"

/* Commits are known by their places in a chain: 0 is the good one, and the last is the bad one. */
struct chain {
    LIST_OF(const char *);
    struct map places;     /* from a commit to its item */
    const char *why_short; /* set if the commits between the two ends are not known */
};

struct search {
    struct arena *arena;
    struct suspect *suspect; /* its evidence is the search's whole state */
    const struct chain *chain;
    bool bisects;
};

/* One pair that a search wants. It has no base if the search is over. */
struct need {
    const char *base, *head;
    bool is_test;
    bool is_confirming;   /* the suspect has no ruling yet */
    bool needs_clean;     /* both must have been built from nothing, as a verdict rests on it */
    bool needs_new_build; /* both must have been set up since this search last measured them */
};

struct chain chain_of(struct arena *arena, struct strings commits);

/* Returns SIZE_MAX for a commit that is not in it. */
size_t chain_place(const struct chain *chain, const char *commit);

/* Brings the evidence's ruling, culprits and what is left up to date, and returns what to measure next. */
struct need search_advance(struct search *search);

/* Whether this search could use the test that another has had built, of a commit against its parent. Suspects
 * often share their culprit, and this finds it with no builds of their own. */
bool search_can_share(const struct search *search, const struct need *other);

/* For a suspect that broke, a cost is 1 where it is broken and 0 where it works. */
void search_add_pair(struct search *search, const struct need *need, struct pair_sample sample);

/* The commit cannot be built, or does not have the series. */
void search_add_unfit(struct search *search, const char *commit, const char *reason);

#endif
