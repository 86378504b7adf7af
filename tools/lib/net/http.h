/* HTTP requests that are tried again while that can help. */
#ifndef KERNLAP_NET_HTTP_H
#define KERNLAP_NET_HTTP_H

#include "base/text.h"

struct http_request {
    const char *url;
    const char *token; /* for "Authorization: Bearer"; may be NULL */
    struct strings headers;
    const char *body;
    size_t length;
};

/* Succeeds only on a 2xx. Failures of the network and statuses that mean "later" are tried again, a few times
 * and as late as Retry-After asks, so the request must be safe to repeat. Redirects are not followed. */
int http_post(const struct http_request *request, struct error *err);

#endif
