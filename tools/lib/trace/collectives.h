/* A trace's collective kernels, kept so that any interval can be asked what ran beside it. */
#ifndef KERNLAP_TRACE_COLLECTIVES_H
#define KERNLAP_TRACE_COLLECTIVES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct interval {
    uint64_t device;
    int64_t start, end;
};

struct intervals {
    LIST_OF(struct interval);
};

struct collective {
    struct interval when;
    const char *name;
    int64_t reach; /* the latest end so far on its device */
};

struct collectives {
    LIST_OF(struct collective);
};

/* How the collectives on the same device overlapped one call. */
struct overlap {
    size_t count;
    const char *longest; /* the one that overlapped it most; NULL if none did */
    double us;           /* during which any of them ran */
};

void collectives_add(struct arena *arena, struct collectives *all, struct interval when, const char *name);

/* Once, after the last is added. */
void collectives_index(struct collectives *all);

/* Merely touching is not overlapping. */
bool collectives_overlap_any(const struct collectives *all, const struct interval *kernel);
struct overlap collectives_overlap(const struct collectives *all, const struct intervals *kernels);

#endif
