/* The events of XLA's profiler, which JAX and TensorFlow use, have no categories. Device work is known by its
 * thread, which an earlier event named "Stream #13(Compute)". A device's other threads, such as "XLA Ops",
 * only retell that work. */
#ifndef KERNLAP_TRACE_XLA_H
#define KERNLAP_TRACE_XLA_H

#include "base/map.h"
#include "trace/events.h"

/* Start with `{.streams.arena = arena}`. */
struct xla_threads {
    struct map streams;
    bool is_xla; /* a process is named as XLA does it */
    size_t device_events;
};

/* Takes a metadata event, whose key is for instance "thread_name". */
void xla_take_metadata(struct xla_threads *threads, const char *key, const char *value, uint64_t thread);

/* Returns whether the event is device work, and if so sets its kind. */
bool xla_classify(struct xla_threads *threads, struct trace_event *event);

#endif
