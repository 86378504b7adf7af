/* What GitHub's runners allow a platform. */
#ifndef KERNLAP_ACTIONS_RUNNERS_H
#define KERNLAP_ACTIONS_RUNNERS_H

#include "model/workload.h"

/* Fails if GitHub would end a job before the platform's job limit. A plan that may be meant for this machine
 * is not held to the 6 h of a hosted runner, unless it is made in a workflow. */
int runners_check_job_limit(struct arena *arena, const struct platform *platform, bool may_be_local,
                            struct error *err);

/* Warns if runners that have a GPU each would all use the first. */
void runners_check_container(struct arena *arena, const struct platform *platform, struct strings *warnings);

#endif
