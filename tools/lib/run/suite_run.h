/* How a job runs one suite: its `setup`, the attempts at its units, and its `cleanup`. Private to this
 * folder. */
#ifndef KERNLAP_RUN_SUITE_RUN_H
#define KERNLAP_RUN_SUITE_RUN_H

#include "run/job_state.h"

/* A suite's `setup`, `health` and `cleanup`. Private to this folder. One side's hold on a suite, from its
 * `setup` to its `cleanup`. */
struct stage {
    const struct fixture *fixture;
    enum side side;
    const char *fault; /* why its units cannot run */
    struct step setup;
    bool entered, setup_lives, has_python;
};

/* Runs `setup`, unless the job must stop. stage_leave must follow. */
int stage_enter(struct job_state *state, struct stage *stage, struct error *err);

/* Runs `cleanup`, and ends what `setup` started. A failed `cleanup` is shown, but is no error. */
int stage_leave(struct job_state *state, struct stage *stage, struct error *err);

/* Stops the job if `health` fails. */
int check_health(struct job_state *state, const struct fixture *fixture, struct error *err);

/* Runs one unit as one side, with its retries, and journals each attempt. */
struct turn_at_unit {
    struct task *task;
    enum side side;
    int pair; /* from 1; 0 outside a paired run */
};

/* `counted` gets the attempt that counts, which lives in `arena`. The head's attempts set the task's verdict.
 */
int attempts_run(struct job_state *state, struct arena *arena, struct turn_at_unit turn,
                 struct attempt *counted, struct error *err);

/* Journals that this side of the task was never started. */
int attempts_forgo(struct job_state *state, struct task *task, enum side side, const char *reason,
                   struct error *err);

/* Measures a suite's tasks in rounds, each of which gives every open task one more pair. So a deadline takes
 * the last pairs of all units and not all pairs of the last, and a slow spell of the machine touches few of
 * any one unit's. Private to this folder. With a `base_fault` the base cannot run, and the head runs once to
 * show that it works. */
int rounds_run(struct job_state *state, struct task *first, struct task *end, const char *base_fault,
               struct error *err);

int suite_run(struct job_state *state, struct task *first, struct task *end, struct error *err);

#endif
