/* git's "smart HTTP" for libgit2, carried by libcurl. libgit2's own client has only TLS 1.2 in Debian,
 * misreads the proxy variables, and sends a token only once it has been refused. Private to this folder. */
#ifndef KERNLAP_STORE_HTTP_TRANSPORT_H
#define KERNLAP_STORE_HTTP_TRANSPORT_H

#include <git2.h>

#include "base/text.h"

enum http_fault {
    HTTP_NO_FAULT,
    HTTP_PASSING_FAULT, /* of the network, or a status that means "later" */
    HTTP_REFUSED,
    HTTP_UNAUTHORISED,
    HTTP_HOPELESS,   /* such as a certificate that is not trusted */
    HTTP_OTHER_HASH, /* the repository's objects are not named by SHA-1 */
};

/* One exchange with a server. The caller sets the first five. */
struct http_link {
    struct arena *arena;
    const char *url;   /* the repository's; a redirect within its server changes it */
    const char *token; /* sent with every request; may be NULL */
    const char *proxy; /* NULL for the environment's */
    double timeout;    /* how long the server may be silent */

    enum http_fault fault;
    const char *cause; /* of the fault */
};

/* For the `transport` of git_remote_callbacks. `link` must outlive `owner`. */
int http_transport_new(git_transport **transport, git_remote *owner, struct http_link *link);

#endif
