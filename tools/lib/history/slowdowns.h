/* The slowdowns of one track: the incidents that are stored, and the rises that none of them accounts for. A
 * shift is listed among them, though it is the machine's. */
#ifndef KERNLAP_HISTORY_SLOWDOWNS_H
#define KERNLAP_HISTORY_SLOWDOWNS_H

#include "history/track.h"
#include "model/ledger.h"

struct slowdown {
    struct incident incident;
    const struct incident *stored; /* NULL unless the ledger has it */
    struct rise rise;              /* the incident, on the track */
    const double *costs;           /* the track's, less what the machine has added to them since */
};

struct slowdowns {
    LIST_OF(struct slowdown); /* in the order in which they began */
};

/* With no ledger, each rise counts as told by the run that confirmed it. */
struct slowdowns slowdowns_replayed(struct arena *arena, const struct track *track);

/* The track's last point is the head's. `stored` are the ledger's incidents that can be held against it.
 * `tells` says that the head is one of the runs whose verdicts the ledger keeps. */
struct slowdowns slowdowns_of(struct arena *arena, const struct track *track, const struct ledger *ledger,
                              const struct incidents *stored, bool tells);

/* Whether it had been confirmed by that run, and was not over. */
bool slowdown_is_live(const struct slowdown *slowdown, size_t now);

/* The incident that a rise on the track would be, as told by the run that confirmed it. */
struct incident incident_of_rise(struct arena *arena, const struct track *track, const struct rise *rise);

/* Pairs settle a rise before the trend has learnt its level. Returns the highest level that they have settled
 * in the last few runs, or minus infinity. */
double level_settled_by_pairs(const struct slowdowns *slowdowns, size_t now);

#endif
