/* Google Benchmark prints a counter called "threads" or "iterations" beside its own key of that name. */
#ifndef KERNLAP_FORMATS_GOOGLE_COUNTERS_H
#define KERNLAP_FORMATS_GOOGLE_COUNTERS_H

#include "base/text.h"

/* The JSON with "_counter" after each such counter's name. Empty if it has none. */
struct text google_counters_renamed(struct arena *arena, const char *json);

#endif
