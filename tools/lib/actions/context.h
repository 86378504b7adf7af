/* What GitHub Actions tells a job. Only this folder reads GITHUB_*, so everything also works on a laptop. */
#ifndef KERNLAP_ACTIONS_CONTEXT_H
#define KERNLAP_ACTIONS_CONTEXT_H

#include "model/run_info.h"
#include "notify/comment.h"

bool actions_in_workflow(void);

/* Fills in the run's id, event and URL where the workflow knows them, and leaves the rest. */
struct run_trigger actions_describe_run(struct arena *arena, struct run_info *run);

/* Where the repository is, and which variable has the token for it. */
int actions_describe_repository(struct arena *arena, struct github_address *address, struct error *err);

/* Fills in where the run's pull request is, and keeps a number that is already set. The number stays 0 for
 * any other event. */
int actions_describe_pull_request(struct arena *arena, struct comment_target *target, struct error *err);

/* How often the job has been run, from 1; 0 outside a workflow. */
int actions_job_attempt(void);

/* Seconds since the job began; 0 if that cannot be told. */
double actions_job_seconds(void);

/* Whether a variable holds the job's or kernlap's own credentials, or names a file that commands the runner.
 */
bool actions_is_private(const char *name);

#endif
