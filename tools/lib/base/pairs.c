#include "base/pairs.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"

/* Where the key is, or would go. */
static size_t position_of(const struct pairs *pairs, const char *key) {
    size_t low = 0, high = pairs->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(pairs->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pairs_set(struct arena *arena, struct pairs *pairs, const char *key, const char *value) {
    size_t at = position_of(pairs, key);
    if (at >= pairs->count || strcmp(pairs->items[at].key, key) != 0) {
        LIST_PUSH(arena, pairs, (struct pair){0});
        memmove(&pairs->items[at + 1], &pairs->items[at], (pairs->count - 1 - at) * sizeof *pairs->items);
    }
    pairs->items[at] = (struct pair){key, value};
}

void pairs_set_all(struct arena *arena, struct pairs *pairs, const struct pairs *more) {
    EACH (pair, more)
        pairs_set(arena, pairs, pair->key, pair->value);
}

int pairs_parse(struct arena *arena, struct pairs *pairs, const struct strings *settings, const char *option,
                struct error *err) {
    EACH (setting, settings) {
        const char *equals = strchr(*setting, '=');
        /* It is not quoted, because it may be the second line of a key. */
        if (!equals || equals == *setting)
            return fail_input(err, "%s number %td: write it as NAME=VALUE", option,
                              setting - settings->items + 1);
        pairs_set(arena, pairs, arena_copy_bytes(arena, *setting, (size_t)(equals - *setting)), equals + 1);
    }
    return 0;
}

struct pairs pairs_with(struct arena *arena, const struct pairs *pairs, const char *key, const char *value) {
    struct pairs copy = {0};
    EACH (pair, pairs)
        if (strcmp(pair->key, key) != 0)
            LIST_PUSH(arena, &copy, *pair);
    if (value)
        pairs_set(arena, &copy, key, value);
    return copy;
}

const struct pairs *pairs_or_none(const struct pairs *pairs) {
    static const struct pairs none = {0};
    return pairs ? pairs : &none;
}

const char *pairs_get(const struct pairs *pairs, const char *key) {
    size_t at = position_of(pairs, key);
    return at < pairs->count && strcmp(pairs->items[at].key, key) == 0 ? pairs->items[at].value : NULL;
}

int pairs_compare(const struct pairs *a, const struct pairs *b) {
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        int order = strcmp(a->items[i].key, b->items[i].key);
        if (!order) /* so that n=64 comes before n=128 */
            order = strverscmp(a->items[i].value, b->items[i].value);
        if (order)
            return order;
    }
    return COMPARE(a->count, b->count);
}

uint64_t pairs_hash(uint64_t hash, const struct pairs *pairs) {
    EACH (pair, pairs)
        hash = hash_add(hash_add(hash, pair->key), pair->value);
    return hash;
}

const char *pairs_text(struct arena *arena, const struct pairs *pairs) {
    struct strings parts = {0};
    EACH (pair, pairs)
        LIST_PUSH(arena, &parts, arena_printf(arena, "%s=%s", pair->key, pair->value));
    return strings_join(arena, &parts, " ");
}
