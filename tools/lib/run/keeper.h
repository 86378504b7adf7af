/* The keeper is a process that stands between run-shard and one command. It adopts the command's orphans, so
 * none can hide; it copies their output to the log; and it outlives a killed run-shard just long enough to
 * end them all. */
#ifndef KERNLAP_RUN_KEEPER_H
#define KERNLAP_RUN_KEEPER_H

#include <stdbool.h>
#include <sys/types.h>

/* Seconds from SIGTERM to SIGKILL, and from SIGKILL to giving up: freeing a large GPU's memory is slow. */
#define KEEPER_GRACE 1.0
#define KEEPER_PATIENCE 60.0

/* The keeper sends its whole state whenever that changes. */
struct keeper_state {
    pid_t command;
    int start_error; /* an errno */
    bool exited;
    int wait_status;
    bool done;     /* it has ended all that it could, and closed the log */
    bool stubborn; /* something survived SIGKILL */
    int log_error; /* an errno */
};

/* What to start, where, and where its output goes. */
struct launch {
    char *const *argv;
    char **env;
    const char *folder; /* NULL for our own */
    int log_fd;
    int copy_fd; /* also gets standard output, unless it is -1 */
};

/* Runs in a forked child and never returns. One byte on `channel` asks it to end everything gently. The
 * channel closing means that run-shard is dead, and then there is no grace. */
_Noreturn void keeper_run(int channel, const struct launch *launch);

#endif
