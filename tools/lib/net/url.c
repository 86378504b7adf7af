#include "net/url.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/quantity.h"

static bool has_scheme(const char *url, const char *scheme) {
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

bool url_is_remote(const char *location) {
    size_t before_slash = strcspn(location, "/"), at = strcspn(location, "@");
    return strstr(location, "://") || (at < before_slash && memchr(location + at, ':', before_slash - at));
}

bool url_is_http(const char *url) {
    return has_scheme(url, "http://") || has_scheme(url, "https://");
}

static const char *authority_of(struct arena *arena, const char *url) {
    const char *start = strstr(url, "://");
    start = start ? start + 3 : url;
    return arena_copy_bytes(arena, start, strcspn(start, "/?#"));
}

const char *url_origin(struct arena *arena, const char *url) {
    return arena_printf(arena, "%.*s://%s", (int)strcspn(url, ":"), url, authority_of(arena, url));
}

bool url_is_loopback(struct arena *arena, const char *url) {
    const char *authority = authority_of(arena, url);
    const char *host = arena_copy_bytes(arena, authority, strcspn(authority, ":"));
    struct in_addr address;
    return text_equal(authority, "[::1]") || text_starts_with(authority, "[::1]:") ||
           strcasecmp(host, "localhost") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

int url_take_token(struct arena *arena, const char **token, const char *url, const char *variable,
                   struct error *err) {
    const char *authority = authority_of(arena, url), *value = getenv(variable);
    size_t user_length = strcspn(authority, "@");
    if (authority[user_length] && (url_is_http(url) || memchr(authority, ':', user_length)))
        return fail_input(err, "the URL holds credentials, which would reach logs; put the token in $%s",
                          variable);
    value = value ? value + strspn(value, " \t\r\n") : "";
    size_t length = strlen(value);
    while (length && strchr(" \t\r\n", value[length - 1])) /* a pasted secret often ends in a newline */
        length--;
    *token = length && url_is_http(url) ? arena_copy_bytes(arena, value, length) : NULL;
    if (*token && strpbrk(*token, "\r\n"))
        return fail_input(err, "$%s holds more than one line", variable);
    if (*token && has_scheme(url, "http://") && !url_is_loopback(arena, url))
        return fail_input(err, "$%s is not sent to %s in the clear; use https", variable,
                          url_origin(arena, url));
    return 0;
}

int network_timeout(double *seconds, struct error *err) {
    const char *text = getenv("KERNLAP_NETWORK_TIMEOUT");
    *seconds = MINUTE;
    if (text && *text && duration_parse_positive(seconds, text, err))
        return fail_within(err, "$KERNLAP_NETWORK_TIMEOUT");
    return 0;
}

static const char *const proxy_variables[] = {"https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy",
                                              "ALL_PROXY"};

void network_complete_proxy(struct arena *arena) {
    for (size_t i = 0; i < COUNT_OF(proxy_variables); i++) {
        const char *proxy = getenv(proxy_variables[i]);
        if (proxy && *proxy && !strstr(proxy, "://"))
            setenv(proxy_variables[i], arena_printf(arena, "http://%s", proxy), true);
    }
}

const char *network_hide_proxy_login(struct arena *arena, const char *text) {
    for (size_t i = 0; i < COUNT_OF(proxy_variables); i++) {
        const char *proxy = getenv(proxy_variables[i]), *end = proxy ? strrchr(proxy, '@') : NULL;
        if (!end)
            continue;
        const char *scheme_end = strstr(proxy, "://"),
                   *login = scheme_end && scheme_end < end ? scheme_end + 3 : proxy;
        text = text_hide(arena, text, arena_copy_bytes(arena, login, (size_t)(end - login)));
    }
    return text;
}

const char *network_ca_file(void) {
    const char *path = getenv("SSL_CERT_FILE");
    return path && *path ? path : NULL;
}
