/* What the names of operators and kernels say. */
#ifndef KERNLAP_TRACE_NAMES_H
#define KERNLAP_TRACE_NAMES_H

#include "trace/events.h"

/* What makes matmul calls comparable. Another type or layout runs another kernel, so they are part of it. */
struct shape {
    const char *operator_name; /* NULL for a kernel that was recognised by its name */
    bool sized;
    int64_t batch, m, n, k;
    char type[LONGEST_WORD];
    char layout[3]; /* "NT": for each operand, N if its rows are contiguous and T if its columns are */
};

/* False if the operator is no matmul. */
bool shape_of_operator(struct shape *shape, const struct trace_event *event);

/* "addmm 141x512x512 BFloat16 NT", with any batch first. Without sizes the kernel's name stands for them.
 */
const char *shape_label(struct arena *arena, const struct shape *shape, const char *kernel_name);

bool name_is_collective(const char *kernel_name);
bool name_is_host_collective(const char *operator_name);

/* A guess, for kernels that have no operator. */
bool name_suggests_matmul(const char *kernel_name);

/* A graph's kernels belong to the operators that were captured, not to the one that replays them. */
bool name_is_graph_launch(const char *launch_name);

#endif
