/* Follows one series, knowing at each run only the runs up to it. docs/reference/methods.md gives the method.
 * Values are costs, and runs are indices into them. */
#ifndef KERNLAP_HISTORY_TREND_H
#define KERNLAP_HISTORY_TREND_H

#include "judge/cost.h"

enum {
    TREND_LEAST_RUNS = 3, /* before a run, for its noise to be guessed at */
    TREND_LOOKBACK = 70,  /* runs beyond which nothing bears on whether a rise is found */
};

/* One lasting change for the worse. A second step on top of it is a rise of its own. */
struct rise {
    size_t since;           /* its first run */
    size_t confirmed;       /* the run that showed it to last. No later run changes a field above `ended` */
    double before, after;   /* the levels on either side */
    double recovered_below; /* a run under this does not show the rise */
    bool gradual;           /* it showed against older runs, and not as a step */
    size_t ended;           /* the run that showed the series to have recovered; 0 if none has */
};

/* What one run looked like on its day, against the level since the newest rise or recovery. */
struct trend_point {
    enum verdict verdict; /* new, inconclusive, same, suspect or faster */
    double level;         /* for a suspect or a gain, the level before it began */
    double low, high;     /* the band round that level */
    double noise;         /* the standard deviation of one run, from the runs before this one */
    size_t since;         /* the first run of a suspect or a gain */
    bool gradual;
};

struct trend {
    struct trend_point *points; /* one for each cost */
    LIST_OF(struct rise);       /* in the order in which they were confirmed */
};

struct trend trend_follow(struct arena *arena, const double *costs, size_t count, struct tolerance tolerance);

/* Returns the first run after `rise->confirmed` that shows the series to have recovered, or 0. It also serves
 * a rise that was stored, which may have begun before these costs do: its indices are then 0. */
size_t trend_recovery(const double *costs, size_t count, const struct rise *rise);

/* A rise that is too young or too faint to confirm, but worth measuring in pairs. */
struct nominee {
    size_t since;         /* its first run */
    double before, after; /* the levels on either side */
    double strength;      /* in standard errors, so it ranks the nominees of different series */
};

/* Returns whether the last of the `count` runs that `trend` followed is nominated. Pairs have cleared the
 * runs before `first_unchecked`, so no nominee begins there. */
bool trend_nominate(const struct trend *trend, const double *costs, size_t count, size_t first_unchecked,
                    struct tolerance tolerance, struct nominee *out);

#endif
