/* Divides weights among bins. Equal inputs give equal results: the search is seeded, and its effort is
 * counted in steps, not in time. */
#ifndef KERNLAP_PLAN_PACK_H
#define KERNLAP_PLAN_PACK_H

#include <stdint.h>

#include "base/arena.h"

struct packing {
    size_t bin_count; /* none is empty */
    size_t *bin_of;   /* for each weight; bins are numbered in the order of their first weight */
    int64_t heaviest;
};

/* Makes the heaviest of `bins` bins as light as it can. Weights are 1 or more. */
struct packing pack_balanced(struct arena *arena, const int64_t *weights, size_t count, size_t bins);

/* The same, with as many more bins as it takes to keep each within `capacity`. A weight above the capacity
 * gets a bin to itself. */
struct packing pack_within(struct arena *arena, const int64_t *weights, size_t count, size_t bins,
                           int64_t capacity);

#endif
