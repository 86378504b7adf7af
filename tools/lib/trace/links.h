/* Finds the operator that made each launch. A launch's correlation then leads to its kernels; the profiler's
 * "External id" would be a shortcut, but in some traces it leads nowhere. */
#ifndef KERNLAP_TRACE_LINKS_H
#define KERNLAP_TRACE_LINKS_H

#include "trace/shapes.h"
#include "trace/sorter.h"

/* Any call of the GPU's runtime. */
struct link {
    int64_t correlation;
    const struct shape *shape; /* of the matmul that it is part of, else of its innermost operator, or NULL */
    uint64_t call;             /* the same for all launches of one matmul call, and 0 for any other */
    uint64_t starts_kernels;   /* a truth value, as wide as the rest so that no padding is written to disk */
};

struct sorter host_event_sorter(void);
void host_add_operator(struct sorter *host, const struct trace_event *event, const struct shape *shape);
void host_add_launch(struct sorter *host, const struct trace_event *event);

/* Takes every host event, and returns the links by correlation. Of those that share one, as a call of the
 * runtime and its call of the driver do, a matmul's comes first. */
struct sorter links_of(struct sorter *host);

#endif
