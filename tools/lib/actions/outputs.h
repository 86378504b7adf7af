/* What a step tells GitHub: outputs, a summary and annotations. Outside a workflow they go nowhere. */
#ifndef KERNLAP_ACTIONS_OUTPUTS_H
#define KERNLAP_ACTIONS_OUTPUTS_H

#include "base/arena.h"
#include "base/text.h"

int actions_set_output(struct arena *arena, const char *name, const char *value, struct error *err);
int actions_set_count(struct arena *arena, const char *name, size_t count, struct error *err);

/* GitHub throws away a summary that is too large, so it is cut between lines: put what matters first. */
int actions_add_summary(struct arena *arena, const char *markdown, struct error *err);

/* Annotations, which GitHub shows on a run's page. They go to standard error, as standard output is data. For
 * problems that the tool has already printed in its own way. Outside a workflow it does nothing. */
void actions_annotate_errors(const struct strings *messages);
void actions_annotate_warnings(const struct strings *messages);

/* Prints the warnings, in a workflow as annotations. */
void actions_warn(const struct strings *warnings);

/* Returns a program body's `status`, having annotated `err` if that is -1. */
int actions_annotate_failure(int status, const struct error *err);

#endif
