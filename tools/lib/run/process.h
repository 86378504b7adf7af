/* One command and all that it starts, as run-shard sees them. */
#ifndef KERNLAP_RUN_PROCESS_H
#define KERNLAP_RUN_PROCESS_H

#include "model/plan.h"
#include "run/keeper.h"
#include "run/signals.h"

/* GitHub sends its next signal after 7.5 s, and the journal must be closed by then. */
#define SHUTDOWN_SECONDS 6.0

struct process {
    pid_t keeper;
    int channel;
    bool has_rescue;
    bool lost; /* the keeper died */
    struct keeper_state state;
};

/* The launch gets its `argv` from `command`. One that cannot be executed is not an error here: see
 * `state.start_error`. */
int process_start(struct process *process, const struct command *command, struct launch launch,
                  struct error *err);

/* Returns whether the command has exited. It may return early, and does when a signal arrives. */
bool process_wait(struct process *process, struct signals *signals, double until);

/* Ends the command, if need be, and every descendant. Until this is called they live on. */
void process_end(struct process *process, struct signals *signals);

/* With a rescue, one of these must follow process_end: the work is done, or the keeper is to do it. */
void process_release(struct process *process);
void process_hand_over(struct process *process);

#endif
