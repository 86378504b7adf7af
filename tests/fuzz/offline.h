/* A libcurl that has no network: it answers each request with the trial's next part. Nothing sleeps, and the
 * date and chance stand still, so that an input always takes the same path. */
#ifndef KERNLAP_FUZZ_OFFLINE_H
#define KERNLAP_FUZZ_OFFLINE_H

#include "trial.h"

/* A part is a status, header lines, an empty line and a body. Every request must be for a URL that starts
 * with `origin`. */
void offline_answer_from(struct trial *trial, const char *origin);

/* Since then. */
double offline_seconds_slept(void);

#endif
