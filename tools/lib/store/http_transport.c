#include "store/http_transport.h"

#include <git2/sys/transport.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "net/transfer.h"
#include "net/url.h"

/* Servers choose the smart protocol by how this starts. */
#define USER_AGENT "git/2.0 (kernlap " KERNLAP_VERSION ")"
#define REFS_PATH "/info/refs"

/* The first ref's line, which lists what the server can do, is far shorter than this. */
enum { CAPABILITY_BYTES = 8192, MOST_REDIRECTS = 5 };

struct transport {
    git_smart_subtransport parent;
    struct http_link *link;
    CURLM *multi; /* keeps the connection from one request to the next */
};

/* One request. libgit2 writes all of its body and then reads the reply, which is when it is sent. */
struct request {
    git_smart_subtransport_stream parent;
    struct transport *transport;
    struct arena arena;
    const char *service;
    bool lists_refs;
    struct text body;

    CURL *curl; /* NULL until it is sent */
    struct curl_slist *headers;
    char problem[CURL_ERROR_SIZE];
    struct text received; /* only the latest part of the reply, which may be larger than memory */
    size_t taken;         /* how much of that libgit2 has read */
    bool finished;
};

static int fail(const struct request *request, enum http_fault fault, const char *cause) {
    struct http_link *link = request->transport->link;
    link->fault = fault;
    link->cause = arena_copy(link->arena, network_hide_login_of(link->arena, cause, link->proxy));
    return GIT_ERROR;
}

static size_t keep_received(char *bytes, size_t size, size_t count, void *context) {
    text_add_bulk(context, bytes, size * count);
    return size * count;
}

static void add_header(struct request *request, const char *header) {
    request->headers = curl_slist_append(request->headers, header);
}

static const char *reply_type(struct request *request) {
    return arena_printf(&request->arena, "application/x-%s-%s", request->service,
                        request->lists_refs ? "advertisement" : "result");
}

/* As in libgit2, a query of the repository's URL is not sent. */
static const char *url_of(struct request *request) {
    const char *repository = request->transport->link->url;
    int length = (int)strcspn(repository, "?#");
    while (repository[length - 1] == '/')
        length--;
    if (request->lists_refs)
        return arena_printf(&request->arena, "%.*s" REFS_PATH "?service=%s", length, repository,
                            request->service);
    return arena_printf(&request->arena, "%.*s/%s", length, repository, request->service);
}

static void start(struct request *request) {
    const struct http_link *link = request->transport->link;
    struct arena *arena = &request->arena;
    CURL *curl = request->curl = transfer_new(arena, url_of(request), request->problem);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, USER_AGENT);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_received);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &request->received);
    if (link->token) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, "x-access-token");
        curl_easy_setopt(curl, CURLOPT_PASSWORD, link->token);
    }
    if (link->proxy)
        curl_easy_setopt(curl, CURLOPT_PROXY, link->proxy);
    if (text_starts_with(url_origin(arena, link->url), "http:"))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (!request->lists_refs) {
        add_header(request, arena_printf(arena, "Content-Type: application/x-%s-request", request->service));
        add_header(request, arena_printf(arena, "Accept: %s", reply_type(request)));
        add_header(request, "Expect:"); /* some servers never answer it */
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, text_string(&request->body));
    }
    add_header(request, "Pragma: no-cache");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->headers);
    curl_multi_add_handle(request->transport->multi, curl);
}

static void stop(struct request *request) {
    if (request->curl)
        curl_multi_remove_handle(request->transport->multi, request->curl);
    curl_easy_cleanup(request->curl);
    curl_slist_free_all(request->headers);
    request->curl = NULL;
    request->headers = NULL;
    request->received.length = request->taken = 0;
    request->finished = false;
}

static enum http_fault fault_of_status(long status) {
    bool means_later = status == 408 || status == 429 || status >= 500;
    return means_later ? HTTP_PASSING_FAULT : HTTP_REFUSED;
}

static int finish(struct request *request) {
    int queued;
    const CURLMsg *message = curl_multi_info_read(request->transport->multi, &queued);
    CURLcode code = message ? message->data.result : CURLE_FAILED_INIT;
    request->finished = true;
    if (code == CURLE_OK)
        return 0;
    const char *cause = transfer_fault_text(&request->arena, code, request->problem);
    long proxy_status = 0;
    curl_easy_getinfo(request->curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status >= 400)
        return fail(request, fault_of_status(proxy_status),
                    arena_printf(&request->arena, "the proxy refused: %s", cause));
    return fail(request, transfer_fault_may_pass(code, request->problem) ? HTTP_PASSING_FAULT : HTTP_HOPELESS,
                cause);
}

/* Waits until `wanted` bytes are there, or the reply has ended. */
static int receive(struct request *request, size_t wanted) {
    CURLM *multi = request->transport->multi;
    double timeout = request->transport->link->timeout, give_up = clock_seconds() + timeout;
    while (!request->finished) {
        int running = 0, active_sockets = 0;
        curl_multi_perform(multi, &running);
        if (!running)
            return finish(request);
        if (request->received.length >= wanted)
            break;
        curl_multi_poll(multi, NULL, 0, clock_milliseconds_until(give_up), &active_sockets);
        if (active_sockets)
            give_up = clock_seconds() + timeout;
        else if (clock_seconds() >= give_up)
            return fail(
                request, HTTP_PASSING_FAULT,
                arena_printf(&request->arena, "no answer for %s", duration_text(&request->arena, timeout)));
    }
    return 0;
}

/* A renamed repository is followed. The token is for this server alone, or for its upgrade to https. */
static bool follow_redirect(struct request *request) {
    struct http_link *link = request->transport->link;
    struct url from, to;
    struct error unused;
    const char *location = NULL;
    curl_easy_getinfo(request->curl, CURLINFO_REDIRECT_URL, &location);
    if (!request->lists_refs || !location || url_parse(&request->arena, &from, link->url, &unused) ||
        url_parse(&request->arena, &to, location, &unused))
        return false;
    bool upgrades =
        text_equal(from.host, to.host) && text_equal(from.scheme, "http") && text_equal(to.scheme, "https");
    if (!(text_equal(from.origin, to.origin) || upgrades) || !text_ends_with(to.path, REFS_PATH))
        return false;
    const char *login =
        from.user ? arena_printf(&request->arena, "%s:%s@", from.user, from.password ? from.password : "")
                  : "";
    const char *server = to.origin + strlen(to.scheme) + strlen("://");
    link->url = arena_printf(link->arena, "%s://%s%s%.*s", to.scheme, login, server,
                             (int)(strlen(to.path) - strlen(REFS_PATH)), to.path);
    return true;
}

static int check_status(struct request *request) {
    long status = 0;
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &status);
    const char *said = arena_printf(&request->arena, "HTTP %ld", status);
    if (status == 200)
        return 0;
    if (status == 401)
        return fail(request, HTTP_UNAUTHORISED, said);
    if (status == 403)
        said = "HTTP 403; the token may lack the permission (contents: write, to upload)";
    else if (status == 404)
        said = "HTTP 404; there is no such repository, or the token may not see it";
    else if (status / 100 == 3)
        said = arena_printf(&request->arena,
                            "%s, a redirect that is not followed; give the address that it leads to", said);
    return fail(request, fault_of_status(status), said);
}

static int check_type(struct request *request) {
    const char *type = NULL;
    curl_easy_getinfo(request->curl, CURLINFO_CONTENT_TYPE, &type);
    if (type && text_starts_with(type, reply_type(request)))
        return 0;
    return fail(request, HTTP_PASSING_FAULT, "the reply is not that of a git server");
}

/* What the server can do follows the only NUL of the list of refs, up to the end of that line. */
static int check_hash(struct request *request) {
    const char *end_of_name = memchr(text_string(&request->received), '\0', request->received.length);
    if (!end_of_name)
        return 0;
    char *rest = arena_copy_bytes(&request->arena, end_of_name + 1, strcspn(end_of_name + 1, "\n"));
    for (const char *capability; (capability = strsep(&rest, " "));)
        if (text_starts_with(capability, "object-format=") && !text_equal(capability, "object-format=sha1"))
            return fail(request, HTTP_OTHER_HASH, capability);
    return 0;
}

static int send_request(struct request *request) {
    for (int redirects = 0;; redirects++) {
        start(request);
        if (receive(request, request->lists_refs ? CAPABILITY_BYTES : 1))
            return GIT_ERROR;
        if (redirects == MOST_REDIRECTS || !follow_redirect(request))
            break;
        stop(request);
    }
    if (check_status(request) || check_type(request))
        return GIT_ERROR;
    return request->lists_refs ? check_hash(request) : 0;
}

static int request_read(git_smart_subtransport_stream *stream, char *buffer, size_t room, size_t *length) {
    struct request *request = (struct request *)stream;
    *length = 0;
    if (!request->curl && send_request(request))
        return GIT_ERROR;
    if (request->taken == request->received.length) {
        request->taken = request->received.length = 0;
        if (receive(request, 1))
            return GIT_ERROR;
    }
    size_t waiting = request->received.length - request->taken;
    *length = waiting < room ? waiting : room;
    memcpy(buffer, text_string(&request->received) + request->taken, *length);
    request->taken += *length;
    return 0;
}

static int request_write(git_smart_subtransport_stream *stream, const char *bytes, size_t length) {
    text_add_bulk(&((struct request *)stream)->body, bytes, length);
    return 0;
}

static void request_free(git_smart_subtransport_stream *stream) {
    struct request *request = (struct request *)stream;
    stop(request);
    arena_free(&request->arena);
    free(request);
}

/* libgit2's `url` is passed over: the link's is the one that the token was checked against. */
static int transport_act(git_smart_subtransport_stream **stream, git_smart_subtransport *parent,
                         const char *url, git_smart_service_t action) {
    (void)url;
    struct request *request = calloc(1, sizeof *request);
    if (!request)
        abort();
    bool fetches = action == GIT_SERVICE_UPLOADPACK_LS || action == GIT_SERVICE_UPLOADPACK;
    request->parent = (git_smart_subtransport_stream){parent, request_read, request_write, request_free};
    request->transport = (struct transport *)parent;
    request->service = fetches ? "git-upload-pack" : "git-receive-pack";
    request->lists_refs = action == GIT_SERVICE_UPLOADPACK_LS || action == GIT_SERVICE_RECEIVEPACK_LS;
    request->body.arena = request->received.arena = &request->arena;
    *stream = &request->parent;
    return 0;
}

static int transport_close(git_smart_subtransport *parent) {
    (void)parent;
    return 0;
}

static void transport_free(git_smart_subtransport *parent) {
    curl_multi_cleanup(((struct transport *)parent)->multi);
    curl_global_cleanup();
}

static int transport_make(git_smart_subtransport **parent, git_transport *owner, void *context) {
    (void)owner;
    struct http_link *link = context;
    struct transport *transport = ARENA_NEW(link->arena, struct transport);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    *transport =
        (struct transport){{transport_act, transport_close, transport_free}, link, curl_multi_init()};
    if (!transport->multi)
        abort();
    *parent = &transport->parent;
    return 0;
}

int http_transport_new(git_transport **transport, git_remote *owner, struct http_link *link) {
    git_smart_subtransport_definition definition = {.callback = transport_make, .rpc = true, .param = link};
    return git_transport_smart(transport, owner, &definition);
}
