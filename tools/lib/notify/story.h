/* Which of a ledger's incidents are news, and which of them belong together. There is no I/O here. */
#ifndef KERNLAP_NOTIFY_STORY_H
#define KERNLAP_NOTIFY_STORY_H

#include "base/map.h"
#include "model/ledger.h"

enum standing {
    STANDING_OPEN,
    STANDING_RECOVERED,
    STANDING_WAIVED,
    STANDING_ACQUITTED,
    STANDING_ENDED,
    STANDING_RETIRED,
    STANDING_COUNT,
};

/* One incident, as a part of one story. */
struct casualty {
    const struct incident *incident;
    const struct culprit *culprit; /* NULL unless it has been traced to the story's culprit */
    enum standing standing;
    double loss; /* as a fraction, whichever way the metric runs; 0 for a unit that broke */
};

/* A notice, with all that the ledger now says of it. */
struct story {
    struct notice *notice;
    LIST_OF(struct casualty);      /* broken units first, and then the worst. Empty if there is a sequel */
    const struct culprit *culprit; /* as the first casualty that has it knows it; may be NULL */
    const struct notice *sequel;
    size_t counts[STANDING_COUNT];
};

struct stories {
    LIST_OF(struct story);
};

/* Gives each incident that is news a place in the ledger's notices, and drops the notices whose incidents the
 * ledger has forgotten. The stories point into the ledger. `newest_runs` leads from a place_key to the date
 * of its newest run, and is needed only for places that have been retired. */
struct stories stories_arrange(struct arena *arena, struct ledger *ledger, const struct map *newest_runs);

/* A story for each culprit, and for the other incidents that began together, be they news or not. Each has a
 * notice of its own, with the issue and the credit of the ledger's notice if there is one. */
struct stories stories_of_all(struct arena *arena, const struct ledger *ledger,
                              const struct map *newest_runs);

bool story_is_over(const struct story *story);

#endif
