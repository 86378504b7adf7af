/* Annotations, which GitHub shows on a run's page. They go to standard error, as standard output is data. */
#ifndef KERNLAP_ACTIONS_ANNOTATIONS_H
#define KERNLAP_ACTIONS_ANNOTATIONS_H

#include "base/text.h"

/* For problems that the tool has already printed in its own way. Outside a workflow it does nothing. */
void actions_annotate_errors(const struct strings *messages);
void actions_annotate_warnings(const struct strings *messages);

/* Prints the warnings, in a workflow as annotations. */
void actions_warn(const struct strings *warnings);

/* Returns a program body's `status`, having annotated `err` if that is -1. */
int actions_annotate_failure(int status, const struct error *err);

#endif
