/* Streams the events of a Chrome trace, gzipped or not, as PyTorch's and XLA's profilers write it. */
#ifndef KERNLAP_TRACE_EVENTS_H
#define KERNLAP_TRACE_EVENTS_H

#include <stdint.h>

#include "model/codec.h"
#include "trace/json_stream.h"

enum event_kind {
    EVENT_OPERATOR,
    EVENT_ANNOTATION,
    EVENT_LAUNCH,
    EVENT_KERNEL,
    EVENT_MEMSET,
    EVENT_MEMCPY,
    EVENT_HOST_COMPUTE, /* in no file: host_work_take makes it */
};

enum { MOST_INPUTS = 3, MOST_DIMENSIONS = 3, LONGEST_WORD = 48, NO_CORRELATION = -1 };

/* A tensor's sizes or strides. `count` may exceed the values that are kept. */
struct extents {
    int64_t values[MOST_DIMENSIONS];
    size_t count;
};

struct operator_input {
    struct extents sizes, strides;
    char type[LONGEST_WORD];
};

/* Valid only during the visit. Times are whole nanoseconds: a double cannot hold those of a date. */
struct trace_event {
    enum event_kind kind;
    const char *name;
    const char *collective; /* the profiler's "Collective name", or "" */
    int64_t start, end, correlation;
    uint64_t thread, device; /* equal for the same one, and otherwise meaningless */
    const struct operator_input *inputs;
};

/* Nothing else is ever taken from outside the events: "metadata" may hold the host's secrets. */
struct trace_header {
    struct number rank, world_size;
    size_t untimed_events; /* of a kind that is wanted, but without a usable "ts" and "dur" */
    struct stream_damage damage;
};

typedef void event_visitor(void *context, const struct trace_event *event);

enum { NOT_A_TRACE = 1 };

/* Returns 0, -1, or NOT_A_TRACE for JSON of another kind. */
int events_read(const char *path, struct trace_header *header, event_visitor *visit, void *context,
                struct error *err);

/* A run on the CPU has no kernels: its operators do the work themselves. This retells a trace's events as if
 * the CPU had been a device. Start with `calls` at 0. */
struct host_work {
    event_visitor *visit;
    void *context;
    int64_t calls;
};

void host_work_take(struct host_work *work, const struct trace_event *given);

#endif
