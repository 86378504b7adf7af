/* A rule's pattern, which is written for Python's `re`. */
#ifndef KERNLAP_GATE_RULE_PATTERN_H
#define KERNLAP_GATE_RULE_PATTERN_H

#include <regex.h>

#include "base/arena.h"

/* Refuses what POSIX has no counterpart of, and what could make regcomp run wild. */
int rule_pattern_compile(struct arena *arena, regex_t *regex, const char *pattern, struct error *err);

#endif
