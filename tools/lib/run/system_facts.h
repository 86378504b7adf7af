/* Reads what the kernel says of the machine, in /proc and /sys. */
#ifndef KERNLAP_RUN_SYSTEM_FACTS_H
#define KERNLAP_RUN_SYSTEM_FACTS_H

#include "base/text.h"

/* The rest of the first line that holds `label`, less the separator; NULL if there is none. */
const char *system_fact(struct arena *arena, const char *path, const char *label);

/* The number that a file starts with, or 0. */
long system_number(struct arena *arena, const char *path);

#endif
