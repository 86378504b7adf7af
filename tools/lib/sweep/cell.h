/* Turns a cell's traces into its figures. */
#ifndef KERNLAP_SWEEP_CELL_H
#define KERNLAP_SWEEP_CELL_H

#include "sweep/sweep.h"

/* Orders the traces and ranks all matmuls. */
void cell_summarise(struct arena *arena, struct cell *cell, enum ranking ranking);

/* "has traces of 7 of 8 ranks", or NULL if none is known to be absent. */
const char *cell_absent_ranks(struct arena *arena, const struct cell *cell);

#endif
