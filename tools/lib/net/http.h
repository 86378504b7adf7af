/* HTTP requests that are tried again while that can help. */
#ifndef KERNLAP_NET_HTTP_H
#define KERNLAP_NET_HTTP_H

#include "base/text.h"

struct http_request {
    const char *method, *url;
    const char *token; /* for "Authorization: Bearer"; may be NULL */
    struct strings headers;
    const char *body; /* may be NULL */
    size_t length;
    bool unsafe_to_repeat; /* then it is tried again only if the server said that it did nothing */
    bool path_is_secret;
    const char *alias; /* what messages call the server, if its host is a secret too */
};

struct http_reply {
    long status; /* 0 if none came */
    const char *body, *link;
    bool refused; /* for good, and not for a rate limit */
    bool unclear; /* a request that is unsafe to repeat may or may not have been carried out */
};

/* Succeeds only on a 2xx. Failures of the network and statuses that mean "later" are tried again, a few times
 * and as late as the server asks. Redirects are not followed. `reply` is the last, also on failure. */
int http_send(struct arena *arena, const struct http_request *request, struct http_reply *reply,
              struct error *err);

#endif
