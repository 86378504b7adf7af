/* Finds a series that two units of a run both wrote. Other tools' names need not hold the variant. */
#ifndef KERNLAP_MODEL_OVERLAP_H
#define KERNLAP_MODEL_OVERLAP_H

#include "model/record.h"

/* A warning about the first such series, or NULL. */
const char *overlap_warning(struct arena *arena, const struct outcomes *outcomes);

#endif
