/* A few named strings, kept sorted by name: a point on the axes, or an environment. */
#ifndef KERNLAP_BASE_PAIRS_H
#define KERNLAP_BASE_PAIRS_H

#include <stdint.h>

#include "base/text.h"

/* Adding one takes time in proportion to those that are there, so readers take no more than this. */
enum { MOST_NAMED_VALUES = 4096 };

struct pair {
    const char *key, *value;
};

struct pairs {
    LIST_OF(struct pair);
};

/* Names that each stand for one string or several, in the order in which they were given. */
struct named_list {
    const char *name;
    struct strings values;
};

struct named_lists {
    LIST_OF(struct named_list);
};

/* Adds or replaces. The strings are not copied. */
void pairs_set(struct arena *arena, struct pairs *pairs, const char *key, const char *value);
void pairs_set_all(struct arena *arena, struct pairs *pairs, const struct pairs *more);
/* Sets an entry for each "NAME=VALUE" that `option` was given. */
int pairs_parse(struct arena *arena, struct pairs *pairs, const struct strings *settings, const char *option,
                struct error *err);

/* A copy in which `key` has this value, or is absent if the value is NULL. */
struct pairs pairs_with(struct arena *arena, const struct pairs *pairs, const char *key, const char *value);

/* An empty list in place of NULL. */
const struct pairs *pairs_or_none(const struct pairs *pairs);

const char *pairs_get(const struct pairs *pairs, const char *key);
int pairs_compare(const struct pairs *a, const struct pairs *b);
uint64_t pairs_hash(uint64_t hash, const struct pairs *pairs);

/* "dtype=bf16 shape=B2", for a person. */
const char *pairs_text(struct arena *arena, const struct pairs *pairs);

#endif
