/* As much of an HTTP server as the example needs: loopback only, and a thread for each connection. */
#ifndef KERNLAP_SERVING_EXAMPLE_HTTP_H
#define KERNLAP_SERVING_EXAMPLE_HTTP_H

#include "base/text.h"

struct http_call {
    const char *request_line;
    const char *body;
    size_t length;
};

struct http_answer {
    int status;
    const char *json;
};

/* Called from many threads at once. */
typedef struct http_answer http_handler(struct arena *arena, void *context, const struct http_call *call);

/* Port 0 takes a free one, and sets `port` to it. Returns the socket, or -1. */
int http_listen(int *port, struct error *err);

/* Until the process is ended. */
_Noreturn void http_serve(int listener, http_handler *handler, void *context);

#endif
