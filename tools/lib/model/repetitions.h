/* Tells repetitions of one case from different cases that were reported under one name. */
#ifndef KERNLAP_MODEL_REPETITIONS_H
#define KERNLAP_MODEL_REPETITIONS_H

#include <stddef.h>

#include "model/measure_unit.h"

/* Needs one value or more. */
bool are_repetitions(const double *sorted, size_t count, enum direction better);

#endif
