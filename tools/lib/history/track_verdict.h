/* Turns one point of a track, and the slowdowns that were live by then, into a finding. */
#ifndef KERNLAP_HISTORY_TRACK_VERDICT_H
#define KERNLAP_HISTORY_TRACK_VERDICT_H

#include "history/slowdowns.h"
#include "judge/waiver.h"

/* `finding` has the row of the point at `now`. Each live slowdown is held against the waivers, if there are
 * any, and its incident is marked as waived or as told by this run. */
void track_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                   struct slowdowns *slowdowns, size_t now, const struct waivers *waivers);

/* The same of one live slowdown alone, with no waivers. */
void slowdown_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                      const struct slowdowns *slowdowns, const struct slowdown *slowdown, size_t now);

/* A band that is far wider than the threshold would let a real slowdown read `same`. So would any band, on a
 * night when the value has moved by more than the threshold. */
void doubt_wide_band(struct arena *arena, struct finding *finding, double threshold);

#endif
