/* Breaks off blocking system calls once nothing has been heard for a while. libgit2 before 1.7 has no
 * timeouts, and would wait for ever on a server that accepts and then says nothing. There is one for the
 * process. */
#ifndef KERNLAP_NET_WATCHDOG_H
#define KERNLAP_NET_WATCHDOG_H

#include <stdbool.h>

/* While it runs SIGPIPE is ignored too, so that a dropped connection is an error and not our death. */
void watchdog_start(double seconds);
void watchdog_feed(void);

/* Returns whether it had to bark. */
bool watchdog_stop(void);

#endif
