#include "collectives/chrome_trace.h"

#include "base/draft.h"

/* A viewer's lines. Every string in this file is our own, so none needs escaping. */
#define ON_HOST "\"pid\":\"host\",\"tid\":\"launches\""
#define ON_COMPUTATION "\"pid\":\"device\",\"tid\":\"computation\""
#define ON_COMMUNICATION "\"pid\":\"device\",\"tid\":\"communication\""

struct events {
    struct arena *arena;
    struct strings lines;
};

static void add_event(struct events *events, const char *category, const char *name, const char *line,
                      struct period when, const char *args) {
    LIST_PUSH(events->arena, &events->lines,
              arena_printf(
                  events->arena,
                  "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",%s,\"ts\":%.3f,\"dur\":%.3f,\"args\":{%s}}",
                  category, name, line, when.start * 1e6, (when.end - when.start) * 1e6, args));
}

static void add_product(struct events *events, const struct team *team, const struct profiled_call *call,
                        const char *link) {
    const char *routine = team->backend->matmul_name();
    int n = call->product.n, k = call->product.k, m = call->product.m;
    add_event(events, "cpu_op", "aten::mm", ON_HOST, call->on_host,
              arena_printf(events->arena,
                           "\"Input Dims\":[[%d,%d],[%d,%d]],\"Input Strides\":[[%d,1],[%d,1]],"
                           "\"Input type\":[\"float\",\"float\"]",
                           n, k, k, m, k, m));
    add_event(events, "cuda_runtime", routine, ON_HOST, call->on_host, link);
    add_event(events, "kernel", routine, ON_COMPUTATION, call->on_device, link);
}

static void add_all_reduce(struct events *events, const struct team *team, const struct profiled_call *call,
                           const char *link) {
    add_event(events, "cuda_runtime", "all-reduce", ON_HOST, call->on_host, link);
    add_event(events, "kernel", "all-reduce", ON_COMMUNICATION, call->on_device,
              arena_printf(events->arena,
                           "%s,\"Collective name\":\"allreduce\",\"In msg nelems\":%zu,"
                           "\"Out msg nelems\":%zu,\"Group size\":%d,\"dtype\":\"Float\"",
                           link, call->summed, call->summed, team->size));
}

int chrome_trace_write(struct arena *arena, const struct profile *profile, const char *folder,
                       struct error *err) {
    const struct team *team = profile->team;
    struct events events = {.arena = arena};
    for (size_t i = 0; i < profile->calls.count; i++) {
        const struct profiled_call *call = profile->calls.items[i];
        const char *link = arena_printf(arena, "\"correlation\":%zu", i + 1);
        (call->summed ? add_all_reduce : add_product)(&events, team, call, link);
    }
    struct text json = {.arena = arena};
    text_add(&json,
             arena_printf(arena, "{\"distributedInfo\":{\"rank\":%d,\"world_size\":%d},\"traceEvents\":[\n",
                          team->rank, team->size));
    text_add(&json, strings_join(arena, &events.lines, ",\n"));
    text_add(&json, "\n]}\n");
    return file_replace(path_join(arena, folder, arena_printf(arena, "rank%d.json", team->rank)), json.bytes,
                        json.length, err);
}
