/* What the history gate would have said of each past run. */
#ifndef KERNLAP_HISTORY_REPLAY_H
#define KERNLAP_HISTORY_REPLAY_H

#include "history/timeline.h"
#include "judge/match.h"
#include "model/ledger.h"

/* A slowdown, as the run that confirmed it would have been told. */
struct alarm {
    struct finding finding;
    const struct run_info *run;
    int lasted; /* runs, from its first */
    bool recovered;
};

struct replay {
    LIST_OF(struct alarm); /* oldest first */
    size_t run_count, series_count, failed_runs, suspects;
    const struct row *undirected; /* a gated series that says not which way is better, and so cannot fail */
};

/* What each point of a series looked like on its day: a finding for each, in the point's own unit. A trial is
 * not judged, and is `new`. */
struct finding *history_replay(struct arena *arena, const struct series *series, const struct policy *policy);

/* What the gate says of a series' newest point, waivers aside. `incidents` are the ledger's of that series,
 * or NULL. */
struct finding history_newest(struct arena *arena, const struct series *series, const struct policy *policy,
                              const struct ledger *ledger, const struct incidents *incidents);

struct replay replay_of(struct arena *arena, const struct timeline *timeline, const struct policy *policy);

#endif
