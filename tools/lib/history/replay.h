/* What the history gate would have said of each past run. */
#ifndef KERNLAP_HISTORY_REPLAY_H
#define KERNLAP_HISTORY_REPLAY_H

#include "history/judge_history.h"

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

struct replay replay_of(struct arena *arena, const struct timeline *timeline, const struct policy *policy);

#endif
