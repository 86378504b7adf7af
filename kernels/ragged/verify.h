/* Checks the host's copy of the outputs. Each function adds a fault for what it finds. */
#ifndef KERNLAP_RAGGED_VERIFY_H
#define KERNLAP_RAGGED_VERIFY_H

#include "ragged/reference.h"

/* The first output of a phase that the reference accepted. Every later one must have the same bits. */
struct accepted_output {
    const char *budget; /* NULL until there is one */
    uint64_t digest;
    double error;
};

void ragged_verify_phase(const struct ragged_reference *reference, enum phase phase, const char *budget,
                         struct accepted_output *accepted, struct verdict *verdict);

/* That <F a, b> = <a, B b> for a forward phase F and its backward B. It owes nothing to the reference. */
void ragged_verify_adjoint(const struct ragged_problem *problem, enum phase forward, struct verdict *verdict);

void ragged_verify_copy(const struct tensor_pair *copy, struct verdict *verdict);

#endif
