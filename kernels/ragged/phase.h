/* The four movements of a training step, in the order in which it makes them. */
#ifndef KERNLAP_RAGGED_PHASE_H
#define KERNLAP_RAGGED_PHASE_H

#include <stdbool.h>

enum phase { PHASE_DISPATCH, PHASE_COMBINE, PHASE_COMBINE_BACKWARD, PHASE_DISPATCH_BACKWARD, PHASE_COUNT };

struct phase_facts {
    const char *name, *input, *output;
    bool to_experts, weighted;
};

extern const struct phase_facts phases[PHASE_COUNT];

static inline enum phase phase_adjoint(enum phase phase) {
    return PHASE_COUNT - 1 - phase;
}

#endif
