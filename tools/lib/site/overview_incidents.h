/* Brings the ledger's incidents up to the newest runs, which the gate may not have judged or recorded. */
#ifndef KERNLAP_SITE_OVERVIEW_INCIDENTS_H
#define KERNLAP_SITE_OVERVIEW_INCIDENTS_H

#include "model/finding.h"
#include "site/site_data.h"

struct incident_updates {
    const struct site_data *data;
    struct map breaks;     /* the ledger's live ones, by unit and node */
    struct ledger changes; /* for ledger_merge */
};

struct incident_updates incident_updates_of(const struct site_data *data);

/* Takes in the incidents that a judge has changed, as far as they are about the findings that `stand`, which
 * are those that no newer run has replaced. A broken finding gets its incident, and the run and the commits
 * at which it began. The changes must outlive the updates. */
void incident_updates_add(struct incident_updates *updates, struct finding **stand, size_t count,
                          const struct incidents *changes);

#endif
