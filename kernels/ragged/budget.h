/* How many of a device's compute units each phase asks for, and what it gets. */
#ifndef KERNLAP_RAGGED_BUDGET_H
#define KERNLAP_RAGGED_BUDGET_H

#include "base/arena.h"
#include "ragged/phase.h"

struct grant {
    int asked, granted;
    int beside;             /* the all-gather's units: the rest or, if there are none, the same */
    bool shared;            /* they are the same */
    bool reserved;          /* they are kept apart, and not only counted */
    const char *mechanism;  /* what keeps each side to its units */
    const char *refusal;    /* why that is only a cap; NULL if nothing better was tried */
    bool gather_roams;      /* it is a library's, and may run on any unit */
    const int *cpus_beside; /* the `beside` CPUs of pinned threads; otherwise NULL */
    void *handle;           /* the device's own */
};

struct grants {
    LIST_OF(const struct grant *);
};

struct budget {
    const char *name; /* as it was typed */
    int asked[PHASE_COUNT];
    const struct grant *grants[PHASE_COUNT]; /* NULL for a phase that does not run */
};

/* Reads "all", "half", "25%" or "16", or four of them joined by "/". A share of `units` is rounded down, but
 * not to zero. */
int budget_parse(struct arena *arena, struct budget *budget, const char *text, int units, struct error *err);

/* Whether the two were granted the same, so that any difference between their times is noise. */
bool budget_same_grants(const struct budget *a, const struct budget *b);

/* "asked 66, granted 72, all-gather on the other 60, by green context". */
const char *grant_text(struct arena *arena, const struct grant *grant);

/* That, once if every phase has the same grant, and otherwise for each. */
const char *budget_text(struct arena *arena, const struct budget *budget);

#endif
