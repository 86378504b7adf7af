/* Runs the tasks of one suite, from `setup` to `cleanup`: each once, or in pairs. Private to this folder. */
#ifndef KERNLAP_RUN_SUITE_RUN_H
#define KERNLAP_RUN_SUITE_RUN_H

#include "run/shift.h"

int suite_run(struct shift *shift, struct task *first, struct task *end, struct error *err);

#endif
