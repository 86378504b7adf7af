#include "ragged/phase.h"

const struct phase_facts phases[PHASE_COUNT] = {
    [PHASE_DISPATCH] = {"dispatch", "x", "y", .to_experts = true},
    [PHASE_COMBINE] = {"combine", "z", "out", .weighted = true},
    [PHASE_COMBINE_BACKWARD] = {"combine-bwd", "dout", "dz", .to_experts = true, .weighted = true},
    [PHASE_DISPATCH_BACKWARD] = {.name = "dispatch-bwd", .input = "dy", .output = "dx"},
};
