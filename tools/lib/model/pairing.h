/* A unit's attempts in a paired run, matched into pairs. */
#ifndef KERNLAP_MODEL_PAIRING_H
#define KERNLAP_MODEL_PAIRING_H

#include "model/attempt.h"

struct attempts {
    LIST_OF(struct attempt);
};

/* Neighbours in one job, both of which ran to their end, well or not. */
struct attempt_pair {
    struct attempt base, head;
};

struct pairing {
    LIST_OF(struct attempt_pair);
    struct attempt base;       /* the one that counts; with no `unit` if the base never came up */
    const char *rebuild_fault; /* why the build after the last pair's was not measured, or NULL */
};

/* The costs of two neighbouring processes, as judge/cost.h defines a cost. */
struct pair_costs {
    double base, head;
};

struct pair_sample {
    struct pair_costs value; /* what each process reported, which is usually the median of its iterations */
    struct pair_costs best;  /* each one's best iteration; the value again where that is unknown */
    int build;               /* pairs with one number ran the same two builds */
};

struct pair_samples {
    LIST_OF(struct pair_sample);
};

/* From 1. */
int pair_build(const struct attempt_pair *pair);

struct build_tally {
    int build;
    size_t pairs;
};

/* The last pair's build, and how many pairs that has. With no pair yet, it is the first build. */
struct build_tally pairing_latest_build(const struct pairing *pairing);

/* `attempts` are of one unit and both sides, in the order in which they were made. */
struct pairing pairing_of(struct arena *arena, const struct attempts *attempts);

/* The attempt with each value replaced by its median over that side's processes. */
struct attempt pairing_pool(struct arena *arena, const struct pairing *pairing,
                            const struct attempt *attempt);

/* Names a series within its unit. Rows get their place only when a results folder is read. */
const char *series_in_unit(struct arena *arena, const struct row *row);

#endif
