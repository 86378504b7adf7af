#include "http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { LONGEST_HEADER = 8192, LARGEST_BODY = 16 << 20, STACK_BYTES = 512 << 10 };

#define LENGTH_HEADER "content-length:"
#define PAUSE_WHEN_EXHAUSTED 0.01

struct connection {
    int fd;
    http_handler *handler;
    void *context;
};

int http_listen(int *port, struct error *err) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, (struct sockaddr *)&address, size) || listen(fd, SOMAXCONN) ||
        getsockname(fd, (struct sockaddr *)&address, &size))
        return fail_system(err, "cannot listen on 127.0.0.1:%d: %s", *port, strerror(errno));
    *port = ntohs(address.sin_port);
    return fd;
}

/* False at the end of the connection, and for what is no request. */
static bool read_call(struct arena *arena, FILE *in, struct http_call *call) {
    char line[LONGEST_HEADER];
    if (!fgets(line, sizeof line, in))
        return false;
    *call = (struct http_call){.request_line = arena_copy_bytes(arena, line, strcspn(line, "\r\n"))};
    do {
        if (!fgets(line, sizeof line, in))
            return false;
        if (strncasecmp(line, LENGTH_HEADER, strlen(LENGTH_HEADER)) == 0)
            call->length = strtoul(line + strlen(LENGTH_HEADER), NULL, 10);
    } while (line[strspn(line, "\r\n")]);
    if (call->length > LARGEST_BODY)
        return false;
    char *body = arena_alloc(arena, call->length + 1, 1);
    call->body = body;
    return fread(body, 1, call->length, in) == call->length;
}

static bool answer_next(struct arena *arena, FILE *in, const struct connection *connection) {
    struct http_call call;
    if (!read_call(arena, in, &call))
        return false;
    struct http_answer answer = connection->handler(arena, connection->context, &call);
    bool stays_open = text_ends_with(call.request_line, "HTTP/1.1");
    const char *reply = arena_printf(
        arena, "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n%s\r\n%s",
        answer.status, answer.status == 200 ? "OK" : "Error", strlen(answer.json),
        stays_open ? "" : "Connection: close\r\n", answer.json);
    return file_write_all(connection->fd, reply, strlen(reply)) == 0 && stays_open;
}

static void *converse(void *argument) {
    struct connection *connection = argument;
    FILE *in = fdopen(connection->fd, "r");
    if (!in)
        abort();
    for (bool open = true; open;) {
        struct arena arena = {0};
        open = answer_next(&arena, in, connection);
        arena_free(&arena);
    }
    fclose(in);
    free(connection);
    return NULL;
}

void http_serve(int listener, http_handler *handler, void *context) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    signal(SIGPIPE, SIG_IGN);
    for (;;) {
        struct connection *connection = malloc(sizeof *connection);
        if (!connection)
            abort();
        *connection = (struct connection){accept(listener, NULL, NULL), handler, context};
        pthread_t thread;
        if (connection->fd >= 0 && pthread_create(&thread, &attributes, converse, connection) == 0)
            continue;
        if (connection->fd >= 0)
            close(connection->fd);
        free(connection);
        clock_sleep(PAUSE_WHEN_EXHAUSTED);
    }
}
