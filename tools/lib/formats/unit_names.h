/* Finds the units that people write beside a number, or into the name of a column. */
#ifndef KERNLAP_FORMATS_UNIT_NAMES_H
#define KERNLAP_FORMATS_UNIT_NAMES_H

#include "base/text.h"

/* This is stricter than unit_is_time_or_rate, which is for text that is known to be a unit: "warps" ends as
 * "rps" does, and "min" is more often a minimum. */
bool word_is_time_or_rate(const char *word);

/* The time or rate that ends a name such as "Time (ms)", "median_us", "Ours-GB/s" or "tokens_per_sec"; or
 * NULL. */
const char *unit_in_name(struct arena *arena, const char *name);

/* As unit_metric, but "bandwidth" for a rate of bytes, so that it can stand beside another rate. */
const char *metric_for_unit(const char *unit);

#endif
