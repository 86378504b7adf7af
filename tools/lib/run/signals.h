/* Requests to stop, taken as events to poll for, so that no handler ever interrupts a write. */
#ifndef KERNLAP_RUN_SIGNALS_H
#define KERNLAP_RUN_SIGNALS_H

#include <stdbool.h>

#include "base/error.h"

struct signals {
    int fd;
    int received;       /* the first one's number, or 0 */
    double received_at; /* clock_seconds */
};

/* Takes over SIGINT, SIGTERM and, unless under nohup, SIGHUP, for the rest of the process's life. */
int signals_watch(struct signals *signals, struct error *err);

/* Whether one has ever arrived. */
bool signals_arrived(struct signals *signals);

/* That of the first one. */
const char *signals_name(const struct signals *signals);

/* Sleeps until `fd` is readable, a signal arrives or clock_seconds reaches `until`. `fd` may be -1. Returns
 * whether it is readable. */
bool signals_wait(struct signals *signals, int fd, double until);

/* For a child that is about to become a benchmark: nothing blocked, nothing ignored. */
void signals_reset(void);

#endif
