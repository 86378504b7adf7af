/* A run on the CPU has no kernels: its operators do the work themselves. */
#ifndef KERNLAP_TRACE_HOST_WORK_H
#define KERNLAP_TRACE_HOST_WORK_H

#include "trace/events.h"

/* Retells a trace's events as if the CPU had been a device. Start with `calls` at 0. */
struct host_work {
    event_visitor *visit;
    void *context;
    int64_t calls;
};

void host_work_take(struct host_work *work, const struct event *given);

#endif
