/* The keeper is a process that stands between run-shard and one command. It adopts the command's orphans, so
 * none can hide; it masks their output on its way to the log; and it outlives a killed run-shard long enough
 * to end them all, and to rescue what they had measured. */
#ifndef KERNLAP_RUN_KEEPER_H
#define KERNLAP_RUN_KEEPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "mask/masker.h"
#include "run/spool.h"

/* Seconds from SIGTERM to SIGKILL, and from SIGKILL to giving up: freeing a large GPU's memory is slow. */
#define KEEPER_GRACE 1.0
#define KEEPER_PATIENCE 60.0

/* The keeper sends its whole state whenever that changes. */
struct keeper_state {
    pid_t command;
    int start_error; /* an errno */
    bool exited;
    int wait_status;
    bool done;                 /* it has ended all that it could, and closed the log */
    bool stubborn;             /* something survived SIGKILL */
    int log_error, copy_error; /* errnos */
};

/* Work that run-shard does after the command, and that the keeper does in its place if it is not released.
 * run-shard may have done any part of it by then. */
struct rescue {
    void (*run)(void *context); /* may be NULL */
    void *context;              /* as it was when the keeper was forked */
};

/* What to start, where, and where its output goes. */
struct launch {
    char *const *argv;
    char **env;
    const char *folder; /* NULL for our own */
    const struct masker *masker;
    const struct spool *spool; /* NULL if the job has none yet */
    int log_fd;
    int copy_fd;                       /* also gets standard output, not masked, unless it is -1 */
    const char *lines_from, *lines_to; /* for run/live_lines.h, or NULL */
    struct rescue rescue;
};

/* What run-shard sends, one byte each: how to end everything, and later that it needs no rescue. The channel
 * closing before that means that run-shard is dead or out of time, and then there is no grace. */
enum keeper_request { KEEPER_END_GENTLY = 1, KEEPER_END_NOW, KEEPER_RELEASE };

/* Runs in a forked child and never returns. */
_Noreturn void keeper_run(int channel, const struct launch *launch);

#endif
