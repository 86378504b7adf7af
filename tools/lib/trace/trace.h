/* The analysis of one profiler trace. docs/reference/traces.md gives the rules. */
#ifndef KERNLAP_TRACE_TRACE_H
#define KERNLAP_TRACE_TRACE_H

#include "trace/device_timeline.h"
#include "trace/matmuls.h"

enum kernel_class {
    CLASS_MATMUL,
    CLASS_MATMUL_BY_NAME,
    CLASS_OTHER_OPERATOR,
    CLASS_COLLECTIVE,
    CLASS_UNCLASSIFIED, /* no operator, and a name that says nothing */
    CLASS_COUNT,
};

extern const char *const kernel_class_names[CLASS_COUNT];

/* All calls of one kernel, or of one kind of copy or memset. */
struct kernel_total {
    const char *name;
    size_t calls;
    double us;
};

struct trace {
    const char *path;
    struct trace_header header;
    size_t device_events;
    size_t unstamped_events;                  /* device events that were left out for being at time zero */
    size_t launches, launches_without_kernel; /* of single kernels, not of graphs */
    bool several_devices, on_host;            /* the latter if its operators stand for device work */
    struct device_timeline timeline;
    size_t class_kernels[CLASS_COUNT];
    double class_us[CLASS_COUNT]; /* sums of durations, so overlapping kernels both count */
    struct matmuls matmuls;
    struct {
        LIST_OF(struct kernel_total);
    } kernel_totals; /* empty for a run on the CPU */
};

struct traces {
    LIST_OF(struct trace);
};

/* Returns 0, -1 or NOT_A_TRACE. Memory grows only with the distinct names and shapes, and the collectives.
 * With `may_be_on_host`, a trace that has no device work is taken for a run on the CPU. */
int trace_analyse(struct arena *arena, struct trace *trace, const char *path, bool may_be_on_host,
                  struct error *err);

/* How its matmuls were found: "operator", "name", "mixed", or "none" if it has none. */
const char *trace_method(const struct trace *trace);

/* Sentences on what the profiler lost or spoilt, which the figures therefore lack. */
struct strings trace_losses(struct arena *arena, const struct trace *trace);

/* What a reader must know before trusting its figures. The losses are among these. */
struct strings trace_caveats(struct arena *arena, const struct trace *trace);

#endif
