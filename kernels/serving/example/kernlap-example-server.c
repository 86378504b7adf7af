#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "base/program.h"
#include "http.h"
#include "model/codec.h"
#include "workers.h"

enum { MOST_WORKERS = 4096, MOST_TOKENS = 65536, USUAL_TOKENS = 16 };

struct settings {
    struct workers workers;
    int port;
    bool log;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"port", "N", OPTION_COUNT, AT(port), "the port on 127.0.0.1 (default: a free one)"},
    {"workers", "N", OPTION_COUNT, AT(workers.count), "workers, which take the requests in turn (default 4)"},
    {"cold-start", "TIME", OPTION_DURATION, AT(workers.cold_seconds),
     "the delay of each worker's first request (default 500ms)"},
    {"token-time", "TIME", OPTION_DURATION, AT(workers.token_seconds),
     "the time for one token (default 2ms)"},
    {"log", NULL, OPTION_FLAG, AT(log), "print each request's worker, whether it was cold, and its prompt"},
};

static const struct command_spec command = {
    "kernlap-example-server",
    "[--port N] [--workers N] [options]",
    "An example for trying kernlap-serving. It runs no model: its workers only wait, and start cold.",
    options,
    COUNT_OF(options),
    "It prints its URL once it listens, and serves until it is ended.",
};

struct request {
    const char *prompt;
    int max_tokens;
};

#define RECORD request
static const struct field request_fields[] = {FIELD("prompt", TEXT, REQUIRED, prompt),
                                              FIELD("max_tokens", COUNT, OPTIONAL, max_tokens)};
static const struct schema request_schema = SCHEMA(request_fields);

static struct http_answer refusal(struct arena *arena, int status, const char *message) {
    return (struct http_answer){
        status, arena_printf(arena, "{\"error\":{\"message\":%s}}", codec_quote(arena, message))};
}

static struct http_answer complete(struct arena *arena, void *context, const struct http_call *call) {
    struct settings *settings = context;
    struct request request = {.max_tokens = USUAL_TOKENS};
    struct error err;
    if (!text_starts_with(call->request_line, "POST /v1/completions "))
        return refusal(arena, 404, "this example serves only POST /v1/completions");
    if (codec_read(arena, NULL, &request_schema, &request, call->body, call->length, &err))
        return refusal(arena, 400, err.message);
    if (request.max_tokens > MOST_TOKENS)
        return refusal(arena, 400, arena_printf(arena, "\"max_tokens\" may be %d at most", MOST_TOKENS));
    struct service service = workers_generate(&settings->workers, request.max_tokens);
    if (settings->log)
        say("worker %d %s %s", service.worker, service.cold ? "cold" : "warm",
            text_shorten(arena, request.prompt, 60));
    struct text words = {.arena = arena};
    for (int i = 0; i < request.max_tokens; i++)
        text_add(&words, " example");
    return (struct http_answer){
        200,
        arena_printf(arena,
                     "{\"object\":\"text_completion\",\"model\":\"example\",\"choices\":[{\"index\":0,"
                     "\"text\":\"%s\",\"finish_reason\":\"length\"}],\"usage\":{\"completion_tokens\":%d}}",
                     text_string(&words), request.max_tokens)};
}

static int run(struct arena *arena, void *context, struct error *err) {
    struct settings *settings = context;
    if (settings->port > UINT16_MAX)
        return fail_input(err, "--port may be %d at most", UINT16_MAX);
    if (settings->workers.count > MOST_WORKERS)
        return fail_input(err, "--workers may be %d at most", MOST_WORKERS);
    int listener = http_listen(&settings->port, err);
    if (listener < 0)
        return -1;
    workers_prepare(arena, &settings->workers);
    if (printf("http://127.0.0.1:%d/v1/completions\n", settings->port) < 0 || fflush(stdout))
        return fail_system(err, "cannot write to standard output: %s", strerror(errno));
    http_serve(listener, complete, settings);
}

int main(int argc, char **argv) {
    struct settings settings = {.workers = {.count = 4, .cold_seconds = 0.5, .token_seconds = 0.002}};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
