/* An HTTP endpoint that takes a run's rows. */
#ifndef KERNLAP_NET_ENDPOINT_H
#define KERNLAP_NET_ENDPOINT_H

#include "model/record.h"

struct endpoint {
    const char *url, *token;
};

/* Checks the URL and takes the token from $KERNLAP_POST_TOKEN. Sends nothing. */
int endpoint_prepare(struct arena *arena, struct endpoint *endpoint, const char *url, struct error *err);

/* Posts the run as a rows file. The idempotency key is a hash of it, so a repeat has the same key, and a
 * later attempt that changed anything has another. */
int endpoint_send(const struct endpoint *endpoint, const struct record *record, struct error *err);

#endif
