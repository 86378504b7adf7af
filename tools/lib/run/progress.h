/* What a person sees while a shard runs. All of it goes to standard error. */
#ifndef KERNLAP_RUN_PROGRESS_H
#define KERNLAP_RUN_PROGRESS_H

#include "run/agenda.h"
#include "run/step.h"

struct progress {
    size_t done, total;
    double deadline;
    double measured_left, declared_left; /* the estimates of the tasks to come */
    double declared_done, declared_took; /* how declared estimates have fared, to correct the rest */
};

struct progress progress_begin(const struct agenda *agenda, const struct job *job, double deadline);
void progress_task_starts(const struct progress *progress, const struct task *task, int retry);
void progress_round_starts(const struct progress *progress, int round, int most, size_t open);
void progress_side_starts(const struct unit *unit, enum side side, int retry);
void progress_attempt_ended(const struct attempt *attempt, struct explained_status ending,
                            const struct step *step);
void progress_task_ended(struct progress *progress, const struct task *task, double seconds);
void progress_show_tail(const struct step *step);
void progress_finish(const struct agenda *agenda, double seconds, const char *folder);

#endif
