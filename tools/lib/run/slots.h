/* An inquiry's two sides. Each is a tree that is switched from commit to commit, and set up by that commit's
 * own suite. Private to this folder. */
#ifndef KERNLAP_RUN_SLOTS_H
#define KERNLAP_RUN_SLOTS_H

#include "model/workload.h"
#include "run/side_trees.h"
#include "run/suite_run.h"

struct slot {
    const char *commit;          /* NULL while it is empty */
    const struct fixture *suite; /* the plan's, for which it was filled */
    const char *fault;           /* why the commit cannot be used */
    bool is_clean;               /* it was built from nothing */
    int filled_at;               /* the count of fillings then */
    struct stage stage;

    /* The commit's own suite, in an arena that lasts until the next filling. It has no fixtures if the commit
     * lacks the file, and then the plan's suite is used. */
    struct workload own;
    struct arena arena;
};

struct slots {
    struct job_state *state;
    const struct project *project;
    struct strings carry; /* paths that every commit takes from the working files */
    struct slot sides[SIDE_COUNT];
    int fillings;
    struct map builds; /* by commit: how often it has been set up */
};

/* Notes that a commit has already been set up so often for this verdict. */
void slots_count_builds(struct slots *slots, const char *commit, int builds);

/* A commit that cannot be had or set up is no error, but sets the slot's `fault`. */
int slot_fill(struct slots *slots, enum side side, const struct fixture *suite, const char *commit,
              bool clean, struct error *err);

/* Runs each side's `cleanup`. */
int slots_empty(struct slots *slots, struct error *err);

/* Sets `unit` to what the slot's commit runs for the plan's unit. Returns why it has nothing to compare with
 * that, or NULL. */
const char *slot_unit(struct arena *arena, const struct slot *slot, const struct unit *planned,
                      struct unit *unit);

#endif
