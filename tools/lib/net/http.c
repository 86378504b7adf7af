#include "net/http.h"

#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/program.h"
#include "base/quantity.h"
#include "net/transfer.h"
#include "net/url.h"

#define FIRST_PAUSE 0.5
#define MOST_WAITING (5 * MINUTE)
#define LONGEST_REQUEST (15 * MINUTE)

enum { MOST_TRIES = 5, KEPT_REPLY_BYTES = 64 << 20, QUOTED_BYTES = 200, SHORTEST_SECRET = 8 };

struct reply {
    CURLcode code;
    long status;
    double retry_after;
    bool quota_used_up;
    double quota_returns; /* seconds since 1970 */
    const char *link;
    struct text body;
    char problem[CURL_ERROR_SIZE];
};

static size_t keep_start(char *bytes, size_t size, size_t count, void *context) {
    struct text *body = context;
    if (body->length < KEPT_REPLY_BYTES)
        text_add_bytes(body, bytes, size * count);
    return size * count;
}

static const char *value_if(const char *line, const char *name) {
    return strncasecmp(line, name, strlen(name)) == 0 ? line + strlen(name) : NULL;
}

static size_t note_header(char *bytes, size_t size, size_t count, void *context) {
    struct reply *reply = context;
    const char *line = arena_copy_bytes(reply->body.arena, bytes, size * count), *value;
    if ((value = value_if(line, "link:")))
        reply->link = value;
    else if ((value = value_if(line, "x-ratelimit-remaining:")))
        reply->quota_used_up = strtod(value, NULL) == 0;
    else if ((value = value_if(line, "x-ratelimit-reset:")))
        reply->quota_returns = strtod(value, NULL);
    return size * count;
}

static struct curl_slist *header_list(struct arena *arena, const struct http_request *request) {
    struct curl_slist *list = curl_slist_append(NULL, "Expect:"); /* some servers never answer it */
    if (request->token)
        list = curl_slist_append(list, arena_printf(arena, "Authorization: Bearer %s", request->token));
    EACH (header, &request->headers)
        list = curl_slist_append(list, *header);
    return list;
}

static void send_once(struct reply *reply, const struct http_request *request, double timeout) {
    CURL *curl = transfer_new(reply->body.arena, request->url, reply->problem);
    struct curl_slist *headers = header_list(reply->body.arena, request);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "kernlap/" KERNLAP_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_start);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply->body);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, lround(timeout * 1000));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, lround(ceil(timeout)));
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, lround(LONGEST_REQUEST));
    reply->code = curl_easy_perform(curl);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    reply->retry_after = (double)retry_after;
    curl_slist_free_all(headers);
    curl_easy_cleanup(curl);
}

/* GitHub says 403 both for this and for a missing permission. */
static bool is_rate_limit(const struct reply *reply) {
    return reply->status == 429 ||
           (reply->status == 403 && (reply->retry_after > 0 || reply->quota_used_up ||
                                     strcasestr(text_string(&reply->body), "rate limit")));
}

static double asked_pause(const struct reply *reply, int tries) {
    if (reply->retry_after > 0 || !is_rate_limit(reply))
        return reply->retry_after;
    if (reply->quota_used_up && reply->quota_returns > 0)
        return fmin(reply->quota_returns - (double)date_now() / 1000 + 1, LONGEST_DURATION);
    return reply->status == 403 || strcasestr(text_string(&reply->body), "secondary rate limit")
               ? ldexp(MINUTE, tries - 1)
               : 0;
}

/* 409 is what a server with idempotency keys says while it is still busy with an earlier try. */
static bool may_pass(const struct reply *reply) {
    if (reply->code != CURLE_OK)
        return transfer_fault_may_pass(reply->code, reply->problem);
    long status = reply->status;
    return status == 408 || status == 409 || status == 425 || is_rate_limit(reply) ||
           (status >= 500 && status != 501);
}

/* A server may quote the request back, whole or in part. */
static const char *without_secrets(struct arena *arena, const char *body,
                                   const struct http_request *request) {
    struct url url;
    body = text_hide(arena, body, request->token);
    if (!request->path_is_secret || url_parse(arena, &url, request->url, &(struct error){0}))
        return body;
    if (strlen(url.path) > 1)
        body = text_hide(arena, body, url.path);
    for (char *rest = arena_copy(arena, url.path), *segment; (segment = strsep(&rest, "/"));)
        if (strlen(segment) >= SHORTEST_SECRET)
            body = text_hide(arena, body, segment);
    body = text_hide(arena, body, request->alias ? url.host : NULL);
    body = text_hide(arena, body, url.query);
    for (char *rest = arena_copy(arena, url.query), *param; (param = strsep(&rest, "&"));) {
        const char *equals = strchr(param, '=');
        if (equals && strlen(equals + 1) >= SHORTEST_SECRET)
            body = text_hide(arena, body, equals + 1);
    }
    return body;
}

static const char *describe(struct arena *arena, const struct reply *reply,
                            const struct http_request *request) {
    if (reply->code != CURLE_OK)
        return without_secrets(arena, transfer_fault_text(arena, reply->code, reply->problem), request);
    if (reply->status / 100 == 3)
        return arena_printf(arena, "HTTP %ld, a redirect; give the address that it leads to", reply->status);
    const char *body = without_secrets(arena, text_string(&reply->body), request);
    return arena_printf(arena, "HTTP %ld%s%s", reply->status, *body ? ": " : "",
                        text_shorten(arena, body, QUOTED_BYTES));
}

static int send_with_retries(struct arena *arena, const struct http_request *request, struct http_reply *last,
                             double timeout, struct error *err) {
    const char *origin = request->alias ? request->alias : url_origin(arena, request->url);
    double waited = 0;
    for (int tries = 1;; tries++) {
        struct reply reply = {.body.arena = arena};
        send_once(&reply, request, timeout);
        *last =
            (struct http_reply){.status = reply.status, .body = text_string(&reply.body), .link = reply.link};
        if (reply.code == CURLE_OK && reply.status / 100 == 2)
            return 0;
        last->refused = reply.code == CURLE_OK && !may_pass(&reply);
        last->unclear = request->unsafe_to_repeat && may_pass(&reply) && !is_rate_limit(&reply);
        const char *cause = describe(arena, &reply, request);
        if (!may_pass(&reply) || last->unclear)
            return fail_system(err, "%s: %s", origin, cause);
        if (tries == MOST_TRIES)
            return fail_system(err, "%s: gave up after %d tries: %s", origin, tries, cause);
        double jitter = 0.5 + (double)(hash_unique() % 1000) / 2000;
        double pause = fmax(asked_pause(&reply, tries), ldexp(FIRST_PAUSE, tries - 1) * jitter);
        waited += pause;
        if (waited > MOST_WAITING)
            return fail_system(err, "%s: asks to be tried again in %s, which is too long to wait: %s", origin,
                               duration_text(arena, pause), cause);
        say("%s: %s; trying again in %s", origin, cause, duration_text(arena, pause));
        clock_sleep(pause);
    }
}

int http_send(struct arena *arena, const struct http_request *request, struct http_reply *reply,
              struct error *err) {
    double timeout;
    *reply = (struct http_reply){0};
    if (network_timeout(&timeout, err))
        return -1;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    int result = send_with_retries(arena, request, reply, timeout, err);
    curl_global_cleanup();
    return result;
}
