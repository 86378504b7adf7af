/* What transfers have in common: whom they trust, their proxy, their faults, and how long they may stall. */
#ifndef KERNLAP_NET_TRANSFER_H
#define KERNLAP_NET_TRANSFER_H

#include <curl/curl.h>

#include "base/text.h"

/* It follows no redirect. `problem` must outlive it. */
CURL *transfer_new(struct arena *arena, const char *url, char problem[CURL_ERROR_SIZE]);

/* Whether trying again can help. */
bool transfer_fault_may_pass(CURLcode code, const char *problem);

/* For a person, and without a proxy's login. */
const char *transfer_fault_text(struct arena *arena, CURLcode code, const char *problem);

/* The watchdog breaks off blocking system calls once nothing has been heard for a while. libgit2 before 1.7
 * has no timeouts, and would wait for ever on a server that accepts and then says nothing. There is one for
 * the process. While it runs SIGPIPE is ignored too, so that a dropped connection is an error and not our
 * death. */
void watchdog_start(double seconds);
void watchdog_feed(void);

/* Returns whether it had to bark. */
bool watchdog_stop(void);

#endif
