/* What each run's jobs recorded of their machines, so that a shift can be explained. */
#ifndef KERNLAP_HISTORY_MACHINES_H
#define KERNLAP_HISTORY_MACHINES_H

#include "base/map.h"
#include "model/ledger.h"
#include "model/record.h"

/* Start with `{.by_run.arena = arena}`. */
struct machines {
    struct map by_run; /* and by platform, to struct pairs */
};

void machines_add(struct machines *machines, const struct record *record);

/* How the driver, the host and `versions` differ between two runs on a platform. NULL if one is not known. */
const char *machines_change(const struct machines *machines, const char *platform,
                            const struct run_mark *before, const struct run_mark *after);

#endif
