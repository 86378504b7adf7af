/* Which kernels account for the difference between two profiles. Every kernel, copy and memset counts, not
 * only the matmuls. Kernels are matched by name. */
#ifndef KERNLAP_SWEEP_KERNEL_CHANGES_H
#define KERNLAP_SWEEP_KERNEL_CHANGES_H

#include "sweep/sweep.h"

/* Times and calls are sums over a side's traces. Both are 0 on a side that never ran the kernel. */
struct kernel_change {
    const char *name; /* valid UTF-8, but outside text, and up to 8 KB long */
    double base_us, head_us;
    size_t base_calls, head_calls;
};

/* The kernels whose total time differs, with the largest absolute change first. */
struct kernel_changes {
    LIST_OF(struct kernel_change);
};

/* Returns no changes unless both cells have device work in as many traces, as their sums could not be
 * compared. */
struct kernel_changes kernel_changes_of_cells(struct arena *arena, const struct cell *base,
                                              const struct cell *head);

/* A path is a trace, or a folder with traces at any depth, such as $KERNLAP_FILES. It fails with
 * EXIT_BAD_INPUT if a trace cannot be read, if a side has no device work, or if the sides have unequal
 * numbers of traces. `notes` gets what makes the sums doubtful, such as kernels that the profiler dropped. */
int kernel_changes_of_files(struct arena *arena, struct kernel_changes *changes, struct strings *notes,
                            const struct strings *base_paths, const struct strings *head_paths,
                            struct error *err);

#endif
