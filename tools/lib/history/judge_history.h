/* Judges a run against the runs before it. */
#ifndef KERNLAP_HISTORY_JUDGE_HISTORY_H
#define KERNLAP_HISTORY_JUDGE_HISTORY_H

#include "history/timeline.h"
#include "history/trend.h"
#include "judge/match.h"
#include "judge/waiver.h"
#include "model/inquiry.h"

struct history {
    /* Only its runs that are older than the head and no trials are used. It may hold the head too. */
    const struct timeline *timeline;
    const struct ledger *ledger; /* NULL for a file, which is replayed from its start instead */
    bool head_tells;             /* the head is one of the runs whose verdicts the ledger keeps */
    struct inquiry_terms inquiry;
};

struct history_news {
    struct ledger changes;    /* what the ledger should take in */
    struct suspects suspects; /* what should first be measured in pairs */
};

/* The waivers are applied to slowdowns only; waivers_apply does the rest. */
struct history_news judge_history(struct judgement *judgement, const struct run_index *head,
                                  const struct history *history, const struct policy *policy,
                                  const struct waivers *waivers);

#endif
