/* What is said of a culprit beside its commit: the kernels that it changed, and how to see that for oneself.
 */
#ifndef KERNLAP_FLOW_CULPRIT_NOTES_H
#define KERNLAP_FLOW_CULPRIT_NOTES_H

#include "model/inquiry.h"

/* A profile that cannot be read costs only its list of kernels, with a warning. */
void culprits_add_notes(struct arena *arena, struct inquiry *inquiry, struct strings *warnings);

#endif
