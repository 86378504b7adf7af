#include "client.h"

#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "net/url.h"

enum { LARGEST_REPLY = 16 << 20, QUOTED_BYTES = 200, POLL_MILLISECONDS = 1000 };

struct transfer {
    CURL *curl;
    struct curl_slist *headers;
    struct text reply;
    CURLcode code;
    char problem[CURL_ERROR_SIZE];
};

int target_prepare(struct arena *arena, struct target *target, const char *url, struct error *err) {
    *target = (struct target){.url = url};
    if (!url_is_http(url))
        return fail_input(err, "a URL starts with http:// or https://, as in http://HOST/v1/completions");
    return url_take_token(arena, &target->key, url, KEY_VARIABLE, err);
}

struct client client_open(void) {
    struct rlimit files; /* each request in flight needs one */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct client client = {curl_multi_init()};
    if (!client.multi)
        abort();
    return client;
}

void client_close(struct client *client) {
    curl_multi_cleanup(client->multi);
    curl_global_cleanup();
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context) {
    struct text *reply = context;
    if (reply->length + size * count > LARGEST_REPLY)
        return 0;
    text_add_bytes(reply, bytes, size * count);
    return size * count;
}

static void prepare(struct arena *arena, struct transfer *transfer, const struct exchange *exchange,
                    double timeout) {
    const struct target *target = exchange->target;
    CURL *curl = curl_easy_init();
    if (!curl)
        abort();
    *transfer = (struct transfer){.curl = curl, .reply.arena = arena, .code = CURLE_FAILED_INIT};
    transfer->headers =
        curl_slist_append(curl_slist_append(NULL, "Content-Type: application/json"), "Expect:");
    /* The side that closes first keeps the port for a minute, and ours would run out. */
    curl_slist_append(transfer->headers, "Connection: close");
    if (target->key)
        curl_slist_append(transfer->headers, arena_printf(arena, "Authorization: Bearer %s", target->key));
    curl_easy_setopt(curl, CURLOPT_URL, target->url);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "kernlap/" KERNLAP_VERSION);
    /* HTTP/2 would put every request on one connection, and so on one worker of many servers. */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->body);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer->reply);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->problem);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, lround(ceil(timeout * 1000)));
    if (url_is_loopback(arena, target->url))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (network_ca_file())
        curl_easy_setopt(curl, CURLOPT_CAINFO, network_ca_file());
}

static const char *network_fault(struct arena *arena, const struct transfer *transfer) {
    if (transfer->code == CURLE_GOT_NOTHING)
        return "the server dropped the connection";
    if (transfer->code == CURLE_WRITE_ERROR)
        return arena_printf(arena, "the reply is longer than %d MiB", LARGEST_REPLY >> 20);
    return network_hide_proxy_login(arena, *transfer->problem ? transfer->problem
                                                              : curl_easy_strerror(transfer->code));
}

/* A server may quote the request back. */
static const char *with_quote(struct arena *arena, const char *fault, const struct transfer *transfer,
                              const struct target *target) {
    const char *body = text_hide(arena, text_string(&transfer->reply), target->key);
    if (target->key && strchr(target->key, '/')) { /* some JSON writers escape it */
        struct text escaped = {.arena = arena};
        for (const char *at = target->key; *at; at++)
            text_add_bytes(&escaped, *at == '/' ? "\\/" : at, *at == '/' ? 2 : 1);
        body = text_hide(arena, body, escaped.bytes);
    }
    return *body ? arena_printf(arena, "%s: %s", fault, text_shorten(arena, body, QUOTED_BYTES)) : fault;
}

/* A base URL, or the chat endpoint, is the likely slip. Failing that, a server may insist on a model's name.
 */
static const char *status_fault(struct arena *arena, long status, const struct exchange *exchange) {
    const char *url = exchange->target->url;
    const char *path = arena_copy_bytes(arena, url, strcspn(url, "?#"));
    bool is_endpoint = text_ends_with(path, "/completions") && !text_ends_with(path, "/chat/completions");
    bool suggests_slip = status == 400 || status == 404 || status == 405 || status == 422;
    const char *hint = "";
    if (suggests_slip && !is_endpoint)
        hint = " (the URL usually ends in /v1/completions)";
    else if (suggests_slip && !body_names_model(exchange->body))
        hint = " (the server may need --model)";
    return arena_printf(arena, "HTTP %ld%s", status, hint);
}

static void conclude(struct arena *arena, struct exchange *exchange, const struct transfer *transfer) {
    struct arena *scratch = transfer->reply.arena;
    CURLcode code = transfer->code;
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->curl, CURLINFO_TOTAL_TIME, &exchange->seconds);
    const char *fault;
    if (code != CURLE_OK) {
        fault = network_fault(scratch, transfer);
        exchange->hopeless = code == CURLE_URL_MALFORMAT || code == CURLE_PEER_FAILED_VERIFICATION ||
                             code == CURLE_SSL_CACERT_BADFILE;
    } else {
        fault = status / 100 == 2 ? reply_fault(&transfer->reply, &exchange->completion)
                                  : status_fault(scratch, status, exchange);
        fault = fault ? with_quote(scratch, fault, transfer, exchange->target) : NULL;
        exchange->hopeless = status >= 300 && status < 500 && status != 408 && status != 425 && status != 429;
    }
    exchange->fault =
        fault ? arena_printf(arena, "%s: %s", url_origin(scratch, exchange->target->url), fault) : NULL;
}

static void drive(CURLM *multi) {
    for (int running = 1; running;)
        if (curl_multi_perform(multi, &running) ||
            (running && curl_multi_poll(multi, NULL, 0, POLL_MILLISECONDS, NULL)))
            break; /* what has not ended keeps its failing code */
    int waiting;
    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &waiting));) {
        char *transfer;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        ((struct transfer *)transfer)->code = message->data.result;
    }
}

void client_send(struct arena *arena, struct client *client, struct round *round, double timeout) {
    struct arena scratch = {0};
    struct transfer *transfers = ARENA_ARRAY(&scratch, struct transfer, round->count);
    for (size_t i = 0; i < round->count; i++) {
        prepare(&scratch, &transfers[i], &round->items[i], timeout);
        curl_multi_add_handle(client->multi, transfers[i].curl);
    }
    double start = clock_seconds();
    drive(client->multi);
    round->seconds = clock_seconds() - start;
    for (size_t i = 0; i < round->count; i++) {
        conclude(arena, &round->items[i], &transfers[i]);
        curl_multi_remove_handle(client->multi, transfers[i].curl);
        curl_easy_cleanup(transfers[i].curl);
        curl_slist_free_all(transfers[i].headers);
    }
    arena_free(&scratch);
}

const char *round_fault(struct arena *arena, const struct round *round) {
    const char *first = NULL;
    size_t failed = 0;
    EACH (exchange, round) {
        first = first ? first : exchange->fault;
        failed += exchange->fault != NULL;
    }
    if (!first || round->count == 1)
        return first;
    return arena_printf(arena, "%zu of %zu requests failed; the first: %s", failed, round->count, first);
}
