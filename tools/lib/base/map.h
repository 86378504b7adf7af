/* A hash table from strings to pointers. Keys are not copied. Start with `{.arena = arena}`. */
#ifndef KERNLAP_BASE_MAP_H
#define KERNLAP_BASE_MAP_H

#include <stdbool.h>

#include "base/arena.h"

struct map {
    struct arena *arena;
    struct map_slot *slots;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);

/* Returns false, and keeps the old value, if the key was there. */
bool map_add(struct map *map, const char *key, const void *value);

#endif
