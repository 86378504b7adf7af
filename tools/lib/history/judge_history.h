/* Judges a run against the runs before it. */
#ifndef KERNLAP_HISTORY_JUDGE_HISTORY_H
#define KERNLAP_HISTORY_JUDGE_HISTORY_H

#include "history/timeline.h"
#include "judge/match.h"

/* Of the timeline it uses the runs that are older than the head and no trials. It may hold the head too. */
void judge_history(struct judgement *judgement, const struct run_index *head, const struct timeline *timeline,
                   const struct policy *policy);

/* What each point of a series looked like on its day: a finding for each, in the point's own unit. A trial is
 * not judged, and is `new`. */
struct finding *history_replay(struct arena *arena, const struct series *series, const struct policy *policy);

#endif
