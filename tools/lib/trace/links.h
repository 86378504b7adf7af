/* Finds the operator that made each launch. A launch's correlation then leads to its kernels; the profiler's
 * "External id" would be a shortcut, but in some traces it leads nowhere. */
#ifndef KERNLAP_TRACE_LINKS_H
#define KERNLAP_TRACE_LINKS_H

#include "trace/names.h"
#include "trace/sorter.h"

/* An operator, or a launch. */
struct host_event {
    uint64_t thread;
    int64_t start, end;
    int64_t correlation;       /* NO_CORRELATION for an operator */
    const struct shape *shape; /* for a matmul operator */
};

/* A launch that some operator made. */
struct link {
    int64_t correlation;
    uint64_t call;             /* the same for all launches of one matmul call */
    const struct shape *shape; /* NULL if the operator is no matmul */
};

struct sorter host_event_sorter(void);
void host_add_operator(struct sorter *host, const struct trace_event *event, const struct shape *shape);
void host_add_launch(struct sorter *host, const struct trace_event *event);

/* Takes every host event, and returns the links by correlation. */
struct sorter links_of(struct sorter *host);

#endif
