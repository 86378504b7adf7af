/* Finds a process's descendants by parentage, which unlike a process group they cannot leave. */
#ifndef KERNLAP_RUN_DESCENDANTS_H
#define KERNLAP_RUN_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* Signals every descendant of the caller. One that forks meanwhile may be missed, so call it until none is
 * left. */
void descendants_signal(int signal_number);

bool descends_from(pid_t pid, pid_t ancestor);

#endif
