#include "trace/xla.h"

#include <inttypes.h>
#include <stdio.h>

void xla_take_metadata(struct xla_threads *threads, const char *key, const char *value, uint64_t thread) {
    if (text_equal(key, "process_name"))
        threads->is_xla |= text_starts_with(value, "/device:") || text_starts_with(value, "/host:");
    if (text_equal(key, "thread_name") && text_starts_with(value, "Stream #"))
        map_add(&threads->streams, arena_printf(threads->streams.arena, "%" PRIx64, thread), threads);
}

bool xla_classify(struct xla_threads *threads, struct trace_event *event) {
    if (!threads->streams.count)
        return false;
    char key[sizeof "ffffffffffffffff"];
    snprintf(key, sizeof key, "%" PRIx64, event->thread);
    if (!map_get(&threads->streams, key))
        return false;
    threads->device_events++;
    event->kind = EVENT_KERNEL;
    if (text_starts_with(event->name, "Memcpy"))
        event->kind = EVENT_MEMCPY;
    if (text_starts_with(event->name, "Memset"))
        event->kind = EVENT_MEMSET;
    return true;
}
