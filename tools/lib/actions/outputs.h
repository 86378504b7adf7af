/* Step outputs and summaries. Outside a workflow they go nowhere. */
#ifndef KERNLAP_ACTIONS_OUTPUTS_H
#define KERNLAP_ACTIONS_OUTPUTS_H

#include "base/arena.h"

int actions_set_output(struct arena *arena, const char *name, const char *value, struct error *err);
int actions_set_count(struct arena *arena, const char *name, size_t count, struct error *err);

/* GitHub throws away a summary that is too large, so it is cut between lines: put what matters first. */
int actions_add_summary(struct arena *arena, const char *markdown, struct error *err);

#endif
