/* One copy of each kernel's name and each operator's shape in a trace, so that its events can point to them,
 * and equal ones are the same pointer. */
#ifndef KERNLAP_TRACE_CATALOGUE_H
#define KERNLAP_TRACE_CATALOGUE_H

#include "base/map.h"
#include "trace/names.h"
#include "trace/shapes.h"

struct kernel_name {
    const char *text; /* valid UTF-8 */
    enum name_hint hint;

    /* These are the caller's to add to. */
    size_t calls;
    double nanoseconds;
};

struct catalogue {
    struct arena *arena;
    struct name_rules rules;
    struct map kernels, operators, shapes;
    struct {
        LIST_OF(struct kernel_name *);
    } kernel_names;
};

struct catalogue catalogue_open(struct arena *arena);
struct kernel_name *catalogue_kernel(struct catalogue *catalogue, const char *name);
const struct shape *catalogue_operator(struct catalogue *catalogue, const struct trace_event *event);

#endif
