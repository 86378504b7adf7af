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

struct choice {
    const char *verdict; /* one line, which names the best budget or says that there is no gain */
    double
        least_seconds; /* beside the all-gather, of any budget. So it does not jump when the winner changes */
};

/* The first candidate is the one to beat. */
struct choice choose_budget(struct arena *arena, const struct candidate *candidates, size_t count,
                            size_t rounds, struct strings *lines);

#endif
