/* A user's regular expression, in PCRE2's syntax. The work that a search may take is limited. */
#ifndef KERNLAP_PATTERN_PATTERN_H
#define KERNLAP_PATTERN_PATTERN_H

#include "base/arena.h"

struct pattern;

/* The pattern lives as long as the arena. The error quotes it, and says what is wrong where. */
int pattern_compile(struct arena *arena, const struct pattern **pattern, const char *text, struct error *err);

/* Returns 1 if it matches anywhere in the subject, 0 if it does not, or -1 if the search passed a limit. */
int pattern_search(const struct pattern *pattern, const char *subject, struct error *err);

#endif
