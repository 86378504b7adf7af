/* Runs one unit as one side, with its retries, and journals each attempt. Private to this folder. */
#ifndef KERNLAP_RUN_ATTEMPTS_H
#define KERNLAP_RUN_ATTEMPTS_H

#include "run/shift.h"

struct turn_at_unit {
    struct task *task;
    enum side side;
    int pair; /* from 1; 0 outside a paired run */
};

/* `counted` gets the attempt that counts, which lives in `arena`. The head's attempts set the task's verdict.
 */
int attempts_run(struct shift *shift, struct arena *arena, struct turn_at_unit turn, struct attempt *counted,
                 struct error *err);

/* Journals that this side of the task was never started. */
int attempts_forgo(struct shift *shift, struct task *task, enum side side, const char *reason,
                   struct error *err);

#endif
