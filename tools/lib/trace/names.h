/* What the names of operators, launches and kernels say. */
#ifndef KERNLAP_TRACE_NAMES_H
#define KERNLAP_TRACE_NAMES_H

#include <stdbool.h>

#include "pattern/pattern.h"

enum name_hint {
    HINT_NONE,
    HINT_COLLECTIVE,
    HINT_MATMUL,
    HINT_NO_MATMUL, /* as for a convolution, which may be built from GEMMs but is not one */
};

struct name_rule {
    const struct pattern *pattern;
    enum name_hint hint;
};

struct name_rules {
    LIST_OF(struct name_rule);
};

struct name_rules name_rules_compile(struct arena *arena);

/* A guess, for a kernel or an operator. It takes a few searches, so ask once for each name. */
enum name_hint name_hint_of(const struct name_rules *rules, const char *name);

bool name_is_host_collective(const char *operator_name);

/* Other calls of the runtime copy, allocate or wait. */
bool name_starts_kernels(const char *launch_name);

/* A graph's kernels belong to the operators that were captured, not to the one that replays them. */
bool name_is_graph_launch(const char *launch_name);

#endif
