/* Matmul calls, grouped by shape, and what is known of each group's times. */
#ifndef KERNLAP_TRACE_MATMULS_H
#define KERNLAP_TRACE_MATMULS_H

#include "trace/collectives.h"
#include "trace/shapes.h"
#include "trace/sorter.h"

enum quantile { Q_MIN, Q_LOWER, Q_MEDIAN, Q_UPPER, Q_P95, Q_MAX, QUANTILE_COUNT };

struct distribution {
    size_t count;
    double us[QUANTILE_COUNT];
};

struct matmul {
    const char *label;  /* its identity, in any trace */
    const char *kernel; /* the longest kernel of its first call */
    struct shape shape;
    bool by_name;                             /* only its kernel's name says that it is a matmul */
    struct distribution calls, alone, beside; /* all; without a collective beside them; with one */
    double total_us;
    double slowest_at_us; /* from the first device event */
    struct overlap slowest_overlap;
};

struct matmuls {
    LIST_OF(struct matmul);
};

enum ranking { BY_RANGE, BY_TOTAL };

double matmul_range(const struct matmul *matmul);
void matmuls_rank(struct matmuls *matmuls, enum ranking ranking);

/* From this number on, a call is one kernel that only its name shows to be a matmul. */
#define FIRST_CALL_BY_NAME (UINT64_MAX / 2)

/* One kernel of a matmul call. Equal shapes, and equal names, must be the same pointer. A piece without a
 * shape stands for a kernel that was lost, and its call does not count. */
struct piece {
    uint64_t call;
    struct interval when;
    const struct shape *shape;
    const char *kernel;
};

struct sorter piece_sorter(void);

/* Takes every piece. The result borrows nothing from them or from the collectives. */
int matmuls_of(struct arena *arena, struct matmuls *matmuls, struct sorter *pieces,
               const struct collectives *collectives, int64_t origin, struct error *err);

#endif
