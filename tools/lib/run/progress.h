/* What a person sees while a shard runs. All of it goes to standard error. */
#ifndef KERNLAP_RUN_PROGRESS_H
#define KERNLAP_RUN_PROGRESS_H

#include "run/agenda.h"
#include "run/step.h"

struct progress {
    size_t done, total;
    size_t lanes; /* that share the work; 0 unless the job spreads */
    double deadline;
    double measured_left, declared_left; /* the estimates of the tasks to come */
    double declared_done, declared_took; /* how declared estimates have fared, to correct the rest */
    /* In a paired run. */
    char round[48];
    double round_began;
    size_t round_units;
};

struct round_news {
    int round, build;
    int planned; /* rounds; any more are out of time to spare */
    size_t open; /* units that take part */
};

/* For a person at a terminal and not a job's log: from now on the good attempts of pairs are not listed, and
 * a terminal gets one line that shows what runs and the time left. */
void progress_be_brief(void);

/* Several GPUs' lines come mixed, so from now on each names this one. */
void progress_enter_lane(const char *gpu);

/* Draws that line, and returns whether there is one. It must be erased before anything else is said. */
bool progress_redraw(void);
void progress_erase(void);

void progress_step_starts(const char *name);
struct progress progress_begin(const struct agenda *agenda, const struct job *job, double deadline);

/* Whether the task can take so much longer, and the tasks after it still end by the deadline. */
bool progress_has_time_for(const struct progress *progress, const struct task *task, double seconds);

void progress_task_starts(const struct progress *progress, const struct task *task, int retry);
void progress_round_starts(struct progress *progress, struct round_news news);
void progress_side_starts(const struct progress *progress, const struct unit *unit, enum side side,
                          int retry);
void progress_attempt_ended(const struct attempt *attempt, const char *label, struct explained_status ending,
                            const struct step *step);

/* `seconds` is 0 if another process ran it. */
void progress_task_ended(struct progress *progress, const struct task *task, double seconds);
void progress_show_tail(const struct step *step);
void progress_finish(const struct agenda *agenda, double seconds, const char *folder);

#endif
