/* Chooses what a night should measure in pairs, and against which old commits. docs/reference/methods.md
 * gives the rules. */
#ifndef KERNLAP_HISTORY_NOMINATE_H
#define KERNLAP_HISTORY_NOMINATE_H

#include "history/slowdowns.h"
#include "judge/waiver.h"
#include "model/inquiry.h"

struct nomination {
    struct suspect suspect;
    const struct unit_key *unit;
    double strength;
    struct strings goods; /* the commits that could serve as its good one, newest first */
    int64_t oldest_good;  /* the date of the last of those */
};

struct nominator {
    struct arena *arena;
    struct inquiry_terms terms;
    const struct run_info *head;
    const struct waivers *waivers;
    LIST_OF(struct nomination);
};

/* Takes a series that track_verdict has judged. A slowdown that cannot be measured in pairs gets the reason,
 * in its evidence and in the finding. */
void nominate_series(struct nominator *nominator, struct finding *finding, const struct track *track,
                     struct slowdowns *slowdowns);

/* Takes an open incident of a unit that broke. `finding` is one of that unit's. */
void nominate_break(struct nominator *nominator, const struct finding *finding,
                    const struct incident *incident, bool is_new);

/* The most urgent first. As many as can share a good commit do. `jobs` are the head's. */
struct suspects nominator_suspects(struct nominator *nominator, const struct jobs *jobs);

#endif
