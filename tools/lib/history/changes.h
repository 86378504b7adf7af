/* A series' changes as people are shown them: fitted with hindsight for each device by itself, and corrected
 * by what pairs have measured. */
#ifndef KERNLAP_HISTORY_CHANGES_H
#define KERNLAP_HISTORY_CHANGES_H

#include "history/incident_keeper.h"
#include "history/timeline.h"
#include "judge/policy.h"
#include "model/ledger.h"

struct series_change {
    const struct point *since;   /* the first that shows it */
    const struct point *until;   /* a drift's last; NULL for a step */
    const char *word;            /* "slower", "faster", "shifted", or "changed" where neither way is better */
    struct number size;          /* the level after over the level before, less 1 */
    struct commit_range commits; /* both are NULL for a shift, which no commit made */
    const char *device;          /* set if the series has run on several */
    const struct incident *incident; /* each may be NULL */
    const struct culprit *culprit;
};

struct series_changes {
    LIST_OF(struct series_change); /* oldest first */
};

struct series_changes series_changes_of(struct arena *arena, const struct series *series,
                                        const struct policy *policy, const struct map *incidents_by_series);

/* What its word, size and commits leave unsaid, or "". */
const char *series_change_detail(struct arena *arena, const struct series_change *change);

#endif
