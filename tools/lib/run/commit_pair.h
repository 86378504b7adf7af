/* One pair of processes of a unit, at the two commits that an inquiry's slots hold. Private to this folder.
 */
#ifndef KERNLAP_RUN_COMMIT_PAIR_H
#define KERNLAP_RUN_COMMIT_PAIR_H

#include "model/inquiry.h"
#include "run/slots.h"

struct commit_pair {
    const char *variant; /* the plan's name for it */
    struct unit units[SIDE_COUNT];
    struct attempt attempts[SIDE_COUNT];
    struct map lines[SIDE_COUNT];  /* the good ones, by series_in_unit */
    const char *unfit[SIDE_COUNT]; /* why a side could not run it. Then neither has */
    bool is_cut_off;               /* the job had to stop */
};

/* A pair that has run nothing yet. That is enough to tell whether its commits can be set up. */
struct commit_pair commit_pair_of(const struct slots *slots, struct arena *arena, const struct task *task);

/* `number` counts the task's pairs from 1, and decides which side goes first. The pair lives in `arena`. */
int commit_pair_measure(struct slots *slots, struct arena *arena, struct task *task, int number,
                        struct commit_pair *pair, struct error *err);

/* What the pair says of one suspect. */
struct pair_reading {
    struct pair_sample sample;
    const char *faults[SIDE_COUNT]; /* why a side has no value. Then there is no sample */
    bool is_final[SIDE_COUNT];      /* another try would not mend that fault */
    const char *device;             /* that the head's line names, or NULL */
};

struct pair_reading commit_pair_read(struct arena *arena, const struct slots *slots,
                                     const struct commit_pair *pair, const struct suspect *suspect);

/* Runs the plan's `profile` for the task in one slot. `folder` gets the name of the one that has its files,
 * or NULL if it failed. */
int commit_profile(struct slots *slots, struct task *task, enum side side, const char **folder,
                   struct error *err);

#endif
