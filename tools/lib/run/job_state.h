/* The state of a job while it runs. Private to this folder. */
#ifndef KERNLAP_RUN_JOB_STATE_H
#define KERNLAP_RUN_JOB_STATE_H

#include "results/journal.h"
#include "run/environment.h"
#include "run/gpu_watch.h"
#include "run/progress.h"
#include "run/secrets.h"
#include "run/sides.h"
#include "run/spool.h"

/* One of the GPUs that a job spreads over. */
struct lane {
    struct visible_device device;
    const char *fault; /* why it takes no more units */
};

struct lanes {
    LIST_OF(struct lane);
    const char *variable;    /* that shows a command only its lane's GPU */
    struct device_view view; /* which the lanes divide */
};

struct job_state {
    struct arena *arena;
    struct signals *signals;
    const struct plan *plan;
    struct side_place *sides; /* by enum side */
    const char *origin;       /* as in the request */
    struct agenda agenda;
    struct environment environment;
    struct secrets secrets;
    struct spool spool;
    struct job job;
    struct journal_writer journal;
    const char *absolute_folder; /* the journal's, as commands may change directory */
    const char *results;         /* the folder that holds it */
    struct progress progress;
    struct gpu_watch watch;
    struct lanes lanes;      /* none unless the job spreads */
    const struct lane *lane; /* the one that this process is, or NULL */
    double deadline;
    int64_t latest_date;
    size_t files_named;
    const char *stopped; /* why no further unit may start */
    bool out_of_time;    /* and it is the deadline */
};

bool job_must_stop(struct job_state *state);

/* Whether it has stopped for a fault, and not for a signal or the deadline. */
bool job_has_failed(const struct job_state *state);

/* The devices that the unit's command can see as that side, before any lane narrows them. */
struct device_view job_view_of(const struct job_state *state, const struct unit *unit, enum side side);

/* A name for the files of one step, unique in the job. */
const char *job_file_stem(struct job_state *state, struct arena *arena, const char *label);

/* As step_end, and it stops the job if a process cannot be killed. */
int job_end_step(struct job_state *state, struct arena *arena, struct step *step, const char *label,
                 struct error *err);

#endif
