#include "base/map.h"

#include <string.h>

#include "base/hash.h"

struct map_slot {
    const char *key;
    const void *value;
};

static struct map_slot *slot_for(const struct map *map, const char *key) {
    size_t index = hash_mix(hash_add(HASH_START, key)) & (map->capacity - 1);
    while (map->slots[index].key && strcmp(map->slots[index].key, key) != 0)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

void *map_get(const struct map *map, const char *key) {
    return map->count ? (void *)slot_for(map, key)->value : NULL;
}

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = ARENA_ARRAY(map->arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key) = old.slots[i];
}

bool map_add(struct map *map, const char *key, const void *value) {
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    if (slot->key)
        return false;
    *slot = (struct map_slot){key, value};
    map->count++;
    return true;
}
