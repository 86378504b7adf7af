/* Follows one series, knowing at each run only the runs up to it. docs/history.md gives the method. */
#ifndef KERNLAP_HISTORY_TREND_H
#define KERNLAP_HISTORY_TREND_H

#include "judge/cost.h"

enum {
    TREND_LEAST_RUNS = 3, /* before a run, for its noise to be guessed at */
    TREND_MEMORY = 30,    /* runs for which a change stays flagged */
    TREND_LOOKBACK = 100, /* runs beyond which nothing bears on the newest */
};

/* What one run looked like on its day. All values are costs. */
struct trend_point {
    enum verdict verdict; /* new, inconclusive, same, suspect, slower or faster */
    double level;         /* before the change if there is one; else of the runs just before this */
    double low, high;     /* the band round that level */
    size_t since;         /* the index at which the newest change began */
    int slowdowns;        /* how many have piled up since `level` */
    bool confirms;        /* this run is the one that confirmed the change */
    bool gradual;         /* it showed against older runs, and not as a step */
};

/* Returns a point for each cost. */
struct trend_point *trend_follow(struct arena *arena, const double *costs, size_t count,
                                 struct tolerance tolerance);

#endif
