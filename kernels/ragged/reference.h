/* The four phases in fp64, straight from their definition. It sorts the ids itself, so it also checks the
 * table that the kernels are given. */
#ifndef KERNLAP_RAGGED_REFERENCE_H
#define KERNLAP_RAGGED_REFERENCE_H

#include "ragged/problem.h"

struct ragged_reference {
    const struct ragged_problem *problem;
    size_t *order, *rank; /* the stable argsort of the ids, and its inverse */
    size_t first, end;    /* the ranks that the buffer holds */
    double *values;       /* [hidden]: of the row that was last computed */
    double *magnitudes;   /* [hidden]: the sums of their terms' absolute values */
};

void ragged_reference_start(struct arena *arena, struct ragged_reference *reference,
                            const struct ragged_problem *problem);

/* Of the phase's output, without padding. */
size_t ragged_reference_rows(const struct ragged_reference *reference, enum phase phase);
void ragged_reference_compute(const struct ragged_reference *reference, enum phase phase, size_t row);

#endif
