/* Gathers a trace's events, which come in any order, and at its end joins them into its figures. */
#ifndef KERNLAP_TRACE_COLLECTOR_H
#define KERNLAP_TRACE_COLLECTOR_H

#include "trace/catalogue.h"
#include "trace/trace.h"

/* It points into itself, so it must not be moved while it is open. */
struct collector {
    struct arena arena;
    struct trace *trace;
    struct catalogue catalogue;
    struct sorter host, spans, kernels, links, pieces;
    struct collectives collectives;
    uint64_t first_device;
    double class_nanoseconds[CLASS_COUNT];

    struct sorter at_zero;  /* device events that wait until it is known where the trace's clock starts */
    int64_t earliest_start; /* of the events that are not at zero */
    bool has_device_work;   /* whether usable or not */
};

void collector_open(struct collector *collector, struct trace *trace);
event_visitor collector_take;

/* Fills in the trace, with all that it points to in `arena`. */
int collector_join(struct arena *arena, struct collector *collector, struct error *err);
void collector_close(struct collector *collector);

#endif
