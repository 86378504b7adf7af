/* What may be sent to a URL, and what may be shown of one. */
#ifndef KERNLAP_NET_URL_H
#define KERNLAP_NET_URL_H

#include "base/text.h"

/* "scheme://..." or git's "user@host:path". */
bool url_is_remote(const char *location);
bool url_is_http(const char *url);

bool url_is_loopback(struct arena *arena, const char *url);

/* The scheme, host and port. The rest of an endpoint's URL may be its secret. */
const char *url_origin(struct arena *arena, const char *url);

/* Sets `token` from the environment variable, or to NULL. Refuses a URL that holds credentials, which would
 * reach logs and process lists, and a token that would cross a network unencrypted. No error quotes either.
 */
int url_take_token(struct arena *arena, const char **token, const char *url, const char *variable,
                   struct error *err);

/* How long a server may be silent: $KERNLAP_NETWORK_TIMEOUT, or a minute. */
int network_timeout(double *seconds, struct error *err);

/* Gives a scheme to a proxy that is set without one, as curl takes it and libgit2 does not. */
void network_complete_proxy(struct arena *arena);

/* Libraries quote a proxy's URL that they cannot use, password and all. */
const char *network_hide_proxy_login(struct arena *arena, const char *text);

/* The certificate authorities that the user has named in place of the system's, or NULL. */
const char *network_ca_file(void);

#endif
