/* Step outputs. Outside a workflow they go nowhere. */
#ifndef KERNLAP_ACTIONS_OUTPUTS_H
#define KERNLAP_ACTIONS_OUTPUTS_H

#include "base/arena.h"

int actions_set_output(struct arena *arena, const char *name, const char *value, struct error *err);

#endif
