/* What may be sent to a URL, and what may be shown of one. URLs are parsed by libcurl, which also connects to
 * them, so a check and a connection cannot disagree about the host. */
#ifndef KERNLAP_NET_URL_H
#define KERNLAP_NET_URL_H

#include "base/text.h"

struct url {
    const char *origin; /* the scheme, host and port: the rest of an endpoint's URL may be its secret */
    const char *scheme, *host, *path;
    const char *user, *password, *query, *fragment; /* each NULL if it is absent */
};

/* Takes git's "user@host:path" too. The error does not quote the URL. */
int url_parse(struct arena *arena, struct url *url, const char *text, struct error *err);

/* These two go by how it starts, so that a malformed URL is not taken for a path. */
bool url_is_remote(const char *location);
bool url_is_http(const char *url);

bool url_is_loopback(struct arena *arena, const char *url);

/* Empty for a malformed URL. */
const char *url_origin(struct arena *arena, const char *url);

/* The environment variable without the newline that a pasted secret often ends in. NULL if it is blank. */
const char *network_secret(struct arena *arena, const char *name);

/* Sets `token` from the environment variable, or to NULL. Refuses a URL that holds credentials, which would
 * reach logs and process lists, and a token that would cross a network unencrypted. No error quotes either.
 */
int url_take_token(struct arena *arena, const char **token, const char *url, const char *variable,
                   struct error *err);

/* How long a server may be silent: $KERNLAP_NETWORK_TIMEOUT, or a minute. */
int network_timeout(double *seconds, struct error *err);

/* libcurl quotes a proxy's URL that it cannot use, password and all. One hides the login of the given proxy,
 * which may be NULL, and the other those of the environment's. */
const char *network_hide_login_of(struct arena *arena, const char *text, const char *proxy);
const char *network_hide_proxy_login(struct arena *arena, const char *text);

/* The certificate authorities that the user has named in place of the system's, or NULL. */
const char *network_ca_file(void);

#endif
