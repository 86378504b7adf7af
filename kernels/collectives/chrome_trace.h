/* A rank's profile as a Chrome trace, with the names and links that the PyTorch profiler would give it. */
#ifndef KERNLAP_COLLECTIVES_CHROME_TRACE_H
#define KERNLAP_COLLECTIVES_CHROME_TRACE_H

#include "collectives/profile.h"

/* Writes rank<R>.json, whole or not at all, and makes the folder if need be. */
int chrome_trace_write(struct arena *arena, const struct profile *profile, const char *folder,
                       struct error *err);

#endif
