/* What GitHub's runners allow a platform. */
#ifndef KERNLAP_ACTIONS_RUNNERS_H
#define KERNLAP_ACTIONS_RUNNERS_H

#include "model/workload.h"

/* Fails if GitHub would end a job before the platform's job limit. A plan that may be meant for this machine
 * is not held to the 6 h of a hosted runner, unless it is made in a workflow. */
int runners_check_job_limit(struct arena *arena, const struct platform *platform, bool may_be_local,
                            struct error *err);

/* A runner's .env does not reach a container, so runners that have a GPU each would all use the first. This
 * adds the option that passes the runner's choice on, which does nothing on a runner that has made none. */
void runners_pass_gpu_to_container(struct arena *arena, struct platform *platform);

#endif
