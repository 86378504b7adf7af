/* A sweep is a set of cells, and a cell is one setting with a trace for each rank. */
#ifndef KERNLAP_SWEEP_SWEEP_H
#define KERNLAP_SWEEP_SWEEP_H

#include "model/attempt.h"
#include "trace/trace.h"

struct cell {
    const char *label;    /* only what tells it from the others of its sweep */
    struct unit_key unit; /* empty for a plain trace; aorta's has params, and its sweep as the variant */
    const char *node;
    struct explained_status
        verdict;          /* unless it is ok, the cell has no figures; if it is, the reason is a caveat */
    struct traces traces; /* by rank */

    /* Over its traces that hold device work. */
    size_t measured_traces;
    struct device_timeline timeline; /* the mean */
    struct matmuls matmuls; /* calls and totals add up; an inner quantile is the median of the traces' */
};

struct cells {
    LIST_OF(struct cell);
};

struct sweep {
    const char *label;
    struct run_info run;
    struct cells cells;
    struct strings faults; /* of the traces that could not be read */
    struct strings warnings;
};

struct sweep_source {
    struct strings paths;  /* traces, folders of them, aorta's sweeps or a results folder */
    const char *plan;      /* may be NULL */
    struct strings suites; /* of a results folder; by default those that left a trace */
    bool on_cpu;           /* in a trace without device work, the operators count */
};

/* A trace that cannot be read fails its cell and is listed in `faults`, so that the others still count. */
int sweep_load(struct arena *arena, struct sweep *sweep, const struct sweep_source *source,
               enum ranking ranking, struct error *err);

/* NULL if the cell made no such call. */
const struct matmul *cell_matmul(const struct cell *cell, const char *label);

/* Turns a cell's traces into its figures: orders the traces, and ranks all matmuls. */
void cell_summarise(struct arena *arena, struct cell *cell, enum ranking ranking);

/* "has traces of 7 of 8 ranks", or NULL if none is known to be absent. */
const char *cell_absent_ranks(struct arena *arena, const struct cell *cell);

#endif
