/* The keys of suites and of platforms.yml: where each may stand, and what its value must look like. */
#ifndef KERNLAP_SUITE_KEYS_H
#define KERNLAP_SUITE_KEYS_H

#include "base/pairs.h"
#include "base/quantity.h"
#include "yaml/tree.h"

enum scope {
    ON_SUITE = 1,
    ON_SUITE_PLATFORM = 2,
    ON_VARIANT = 4,
    ON_VARIANT_PLATFORM = 8,
    ON_PLATFORM = 16, /* in platforms.yml */
};

/* Checks a map and everything below it. */
int keys_check(struct arena *arena, const struct node *map, enum scope scope, struct error *err);

/* These read values that keys_check has passed. A NULL node gives the fallback, or nothing. */
double key_seconds(const struct node *node, double fallback);
int key_count(const struct node *node);
struct number key_percent(const struct node *node);
struct number key_factor(const struct node *node);

/* The node that names a variant or a platform, which is given by its name alone or with keys of its own. */
const struct node *variant_name(const struct node *variant);
const struct node *platform_name(const struct entry *platform);

#endif
