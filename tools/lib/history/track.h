/* The points of a series that can be held against each other, with their costs in one unit. */
#ifndef KERNLAP_HISTORY_TRACK_H
#define KERNLAP_HISTORY_TRACK_H

#include "history/timeline.h"
#include "history/trend.h"

/* How many runs of a series are looked at where a ledger remembers the rest. */
enum { HISTORY_WINDOW = TREND_LOOKBACK + 30 };

struct track {
    LIST_OF(const struct point *); /* oldest first */
    struct row like;               /* the series' name, and the unit and direction of the costs */
    double threshold;
    bool is_cut; /* the series may have earlier points than these */

    /* Set by track_follow. */
    double *costs;
    struct trend trend;
};

/* Whether the point can be held against `like`. */
bool track_takes(struct arena *arena, const struct series *series, const struct point *point,
                 const struct row *like);

struct tolerance track_tolerance(const struct track *track);
void track_follow(struct arena *arena, struct track *track);

/* A value in `unit` as a cost on the track, and a cost as a value in the track's own unit. */
double track_cost(const struct track *track, double value, const char *unit);
struct number track_value(const struct track *track, double cost);

/* How many of the points are from before that date. */
size_t track_count_before(const struct track *track, int64_t date);

/* Keeps only the newest runs of a track whose earlier slowdowns the ledger remembers. */
void track_cut_to_window(struct track *track);

#endif
