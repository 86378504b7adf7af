/* Compares the budgets' times, round by round, and chooses one by its time beside the all-gather. */
#ifndef KERNLAP_RAGGED_CHOICE_H
#define KERNLAP_RAGGED_CHOICE_H

#include "harness/benchmark.h"
#include "ragged/budget.h"

/* One row's times in each round, and where its figures go. */
struct timed_rounds {
    const double *seconds; /* NULL if there is no such row */
    struct figures *figures;
};

struct candidate {
    const struct budget *budget;
    struct timed_rounds sort, gather, both, dispatch, memcpy;
};

/* The first candidate is the one to beat. */
void choose_budget(struct arena *arena, const struct candidate *candidates, size_t count, size_t rounds,
                   struct strings *lines);

#endif
