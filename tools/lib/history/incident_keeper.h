/* Gives a judge the ledger's incidents by series, and gathers what it changes. */
#ifndef KERNLAP_HISTORY_INCIDENT_KEEPER_H
#define KERNLAP_HISTORY_INCIDENT_KEEPER_H

#include "history/past.h"
#include "history/slowdowns.h"

/* Leads from a row_series_key to its struct incidents. */
struct map incidents_by_series(struct arena *arena, const struct ledger *ledger);

struct incident_keeper {
    struct arena *arena;
    const struct lineage *lineage;
    const struct ledger *ledger;
    struct map by_series; /* to struct incidents */
    struct ledger changes;
};

struct incident_keeper keeper_of(const struct lineage *lineage, const struct ledger *ledger);

/* The incidents, under any name that the series has had, that can be held against the head's `row`. Those of
 * an earlier revision are ended. */
struct incidents keeper_incidents(struct incident_keeper *keeper, const struct past_series *past,
                                  const struct row *row);

/* Notes those that are new, or no longer as they are stored. */
void keeper_note(struct incident_keeper *keeper, const struct finding *finding,
                 const struct slowdowns *slowdowns);

/* Notes the incident as the head leaves it. */
void keeper_change(struct incident_keeper *keeper, struct incident incident);

/* Ends it, if it is live and the head is not from before it. */
void keeper_end(struct incident_keeper *keeper, struct incident incident);

/* Ends the incidents of series that have left the suite, and begins to watch the head's suites and platforms
 * from `newest_date` if nobody has yet. */
void keeper_finish(struct incident_keeper *keeper, const struct judgement *judgement, int64_t newest_date);

#endif
