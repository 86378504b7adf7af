/* A user's regular expression, in PCRE2's syntax. The work that a search may take is limited. */
#ifndef KERNLAP_PATTERN_PATTERN_H
#define KERNLAP_PATTERN_PATTERN_H

#include "base/pairs.h"

struct pattern;

/* The pattern lives as long as the arena. The error quotes it, and says what is wrong where. */
int pattern_compile(struct arena *arena, const struct pattern **pattern, const char *text, struct error *err);

/* Returns 1 if it matches anywhere in the subject, 0 if it does not, or -1 if the search passed a limit. */
int pattern_search(const struct pattern *pattern, const char *subject, struct error *err);

/* A pattern whose named groups are wanted from many subjects. All its searches share one allowance of work,
 * which grows with the subjects' length, so a pattern that is merely slow on each line is refused too. */
struct extractor;

int extractor_compile(struct arena *arena, struct extractor **extractor, const char *text, struct error *err);

/* The names of its groups. Several groups may have one name. */
const struct strings *extractor_names(const struct extractor *extractor);

/* Finds the next match from `*offset`, which starts at 0, and moves that on. `groups` gets those that took
 * part, copied into the arena. The subject must be valid UTF-8. Returns what pattern_search does. */
int extractor_next(struct extractor *extractor, struct arena *arena, const char *subject, size_t *offset,
                   struct pairs *groups, struct error *err);

#endif
