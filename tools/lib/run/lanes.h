/* Spreads a suite's units over a job's GPUs. Each GPU gets a process of its own, a lane, and all write to the
 * job's one journal. Private to this folder. */
#ifndef KERNLAP_RUN_LANES_H
#define KERNLAP_RUN_LANES_H

#include "run/job_state.h"

/* A lane for each GPU that `view` shows, or none if that is under two. */
struct lanes lanes_of(struct arena *arena, const struct device_view *view, const struct gpus *listed);

/* What is to be measured with the sides as they are set up. */
struct lane_work {
    struct task *first, *end;
    int build;    /* in a paired run, and 0 in any other */
    double until; /* as for rounds_run */
};

/* Takes each task that sees the GPUs which the lanes divide. One that sets its own *_VISIBLE_DEVICES is left
 * for the caller. A lane whose GPU or `health` fails takes no more, and once none is left the job stops. */
int lanes_run(struct job_state *state, const struct lane_work *work, struct error *err);

#endif
