/* Measures a suite's tasks in rounds, each of which gives every open task one more pair. So a deadline takes
 * the last pairs of all units and not all pairs of the last, and a slow spell of the machine touches few of
 * any one unit's. Private to this folder. */
#ifndef KERNLAP_RUN_ROUNDS_H
#define KERNLAP_RUN_ROUNDS_H

#include "run/shift.h"

/* With a `base_fault` the base cannot run, and the head runs once to show that it works. */
int rounds_run(struct shift *shift, struct task *first, struct task *end, const char *base_fault,
               struct error *err);

#endif
