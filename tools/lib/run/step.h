/* Runs one command, a unit's or a suite's, within its limits, and puts its ending into words. */
#ifndef KERNLAP_RUN_STEP_H
#define KERNLAP_RUN_STEP_H

#include "model/status.h"
#include "run/process.h"

struct step {
    /* Set by the caller. */
    const struct command *command;
    char **env;
    const char *folder; /* NULL for our own */
    const struct masker *masker;
    const struct spool *spool;
    const char *log_path;
    const char *output_path;           /* in the spool, for a copy of standard output alone; or NULL */
    const char *lines_from, *lines_to; /* $KERNLAP_RESULTS and its masked copy, or NULL */
    struct rescue rescue;              /* see process_release */
    double limit;                      /* seconds; 0 for none */
    double deadline;                   /* the job's, in clock_seconds */
    bool is_ours;                      /* it is no command of the suite's, and is shown only if it fails */
    bool despite_signals;              /* for cleanup: a signal only hurries it */

    /* Set by step_run. */
    enum status ending;
    bool interrupted;
    const char *reason;
    double seconds;

    /* Set by step_end. */
    struct strings tail; /* of the log */
    bool stubborn;       /* a process survived SIGKILL, and may still hold the device */

    struct process process;
    int log_fd;
};

/* Returns when the command exits or must stop. What it started lives until step_end, which must follow unless
 * this fails. */
int step_run(struct arena *arena, struct step *step, struct signals *signals, struct error *err);

/* Ends every process, and adds the log's word on a failure to the reason. Fails if the log could not be
 * written. */
int step_end(struct arena *arena, struct step *step, struct signals *signals, struct error *err);

#endif
