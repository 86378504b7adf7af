#include "net/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/quantity.h"

/* The colon of git's "user@host:path", or NULL for anything else. */
static const char *colon_of_short_form(const char *location) {
    size_t before_slash = strcspn(location, "/"), at = strcspn(location, "@");
    return at < before_slash ? memchr(location + at, ':', before_slash - at) : NULL;
}

bool url_is_remote(const char *location) {
    return strstr(location, "://") || colon_of_short_form(location);
}

bool url_is_http(const char *url) {
    return strncasecmp(url, "http://", strlen("http://")) == 0 ||
           strncasecmp(url, "https://", strlen("https://")) == 0;
}

static char *part_of(struct arena *arena, CURLU *parsed, CURLUPart which) {
    char *part = NULL;
    curl_url_get(parsed, which, &part, CURLU_NO_DEFAULT_PORT);
    char *copy = arena_copy(arena, part);
    curl_free(part);
    return copy;
}

static struct url parts_of(struct arena *arena, CURLU *parsed) {
    char *host = part_of(arena, parsed, CURLUPART_HOST);
    for (char *letter = host; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct url url = {.scheme = part_of(arena, parsed, CURLUPART_SCHEME),
                      .host = host ? host : "",
                      .path = part_of(arena, parsed, CURLUPART_PATH),
                      .user = part_of(arena, parsed, CURLUPART_USER),
                      .password = part_of(arena, parsed, CURLUPART_PASSWORD),
                      .query = part_of(arena, parsed, CURLUPART_QUERY),
                      .fragment = part_of(arena, parsed, CURLUPART_FRAGMENT)};
    const char *port = part_of(arena, parsed, CURLUPART_PORT);
    url.origin = arena_printf(arena, "%s://%s%s%s", url.scheme, url.host, port ? ":" : "", port ? port : "");
    return url;
}

int url_parse(struct arena *arena, struct url *url, const char *text, struct error *err) {
    const char *colon = colon_of_short_form(text);
    if (colon && !strstr(text, "://"))
        text = arena_printf(arena, "ssh://%.*s", (int)(colon - text), text);
    CURLU *parsed = curl_url();
    if (!parsed)
        abort(); /* only for lack of memory */
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME);
    if (code == CURLUE_OK)
        *url = parts_of(arena, parsed);
    curl_url_cleanup(parsed);
    return code == CURLUE_OK
               ? 0
               : fail_input(err, "the URL is malformed: check its host and port, and escape any space");
}

const char *url_origin(struct arena *arena, const char *url) {
    struct url parts;
    return url_parse(arena, &parts, url, &(struct error){0}) ? "" : parts.origin;
}

bool url_is_loopback(struct arena *arena, const char *url) {
    struct url parts;
    struct in_addr address;
    if (url_parse(arena, &parts, url, &(struct error){0}))
        return false;
    if (inet_pton(AF_INET, parts.host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal(parts.host, "localhost") || text_equal(parts.host, "[::1]");
}

const char *network_secret(struct arena *arena, const char *name) {
    const char *value = getenv(name);
    value = value ? value + strspn(value, " \t\r\n") : "";
    size_t length = strlen(value);
    while (length && strchr(" \t\r\n", value[length - 1]))
        length--;
    return length ? arena_copy_bytes(arena, value, length) : NULL;
}

int url_take_token(struct arena *arena, const char **token, const char *url, const char *variable,
                   struct error *err) {
    struct url parts;
    if (url_parse(arena, &parts, url, err))
        return -1;
    /* SSH needs a user's name. Over HTTP, that is where people put a token. */
    if (parts.password || (parts.user && url_is_http(url)))
        return fail_input(err, "the URL holds credentials, which would reach logs; put the token in $%s",
                          variable);
    *token = url_is_http(url) ? network_secret(arena, variable) : NULL;
    if (*token && strpbrk(*token, "\r\n"))
        return fail_input(err, "$%s holds more than one line", variable);
    if (*token && text_equal(parts.scheme, "http") && !url_is_loopback(arena, url))
        return fail_input(err, "$%s is not sent to %s in the clear; use https", variable, parts.origin);
    return 0;
}

int network_timeout(double *seconds, struct error *err) {
    const char *text = getenv("KERNLAP_NETWORK_TIMEOUT");
    *seconds = MINUTE;
    if (text && *text && duration_parse_positive(seconds, text, err))
        return fail_within(err, "$KERNLAP_NETWORK_TIMEOUT");
    return 0;
}

/* Not through url_parse: the proxy that gets quoted is the one that cannot be parsed. */
const char *network_hide_login_of(struct arena *arena, const char *text, const char *proxy) {
    const char *end = proxy ? strrchr(proxy, '@') : NULL;
    if (!end)
        return text;
    const char *scheme_end = strstr(proxy, "://");
    const char *login = scheme_end && scheme_end < end ? scheme_end + strlen("://") : proxy;
    return text_hide(arena, text, arena_copy_bytes(arena, login, (size_t)(end - login)));
}

const char *network_hide_proxy_login(struct arena *arena, const char *text) {
    static const char *const variables[] = {"https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy",
                                            "ALL_PROXY"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text = network_hide_login_of(arena, text, getenv(variables[i]));
    return text;
}

const char *network_ca_file(void) {
    const char *path = getenv("SSL_CERT_FILE");
    return path && *path ? path : NULL;
}
