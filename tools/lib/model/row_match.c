#include "model/row_match.h"

#include <stdio.h>
#include <string.h>

struct expected_names expected_names_of(struct arena *arena, const struct unit_key *unit) {
    struct expected_names names = {.unit = unit, .by_name.arena = arena};
    EACH (name, &unit->rows) {
        map_add(&names.by_name, *name, name);
        if (strlen(*name) > names.longest)
            names.longest = strlen(*name);
    }
    names.buffer = ARENA_ARRAY(arena, char, names.longest + 1);
    return names;
}

/* As in "BM_sort/1024", "BM_sort<int>", "test_sort[1024]", "sort -n" and "tests/test_sort.py::test_small". */
static bool ends_family(const char *rest) {
    return !*rest || strchr("/<[ ", *rest) || text_starts_with(rest, "::");
}

/* The longest expected name, of more than `shortest` bytes, with which the text starts. */
static const char *const *family_at(const struct expected_names *names, const char *text, size_t shortest) {
    for (size_t length = strnlen(text, names->longest); length > shortest; length--) {
        if (!ends_family(text + length))
            continue;
        memcpy(names->buffer, text, length);
        names->buffer[length] = '\0';
        const char *const *family = map_get(&names->by_name, names->buffer);
        if (family)
            return family;
    }
    return NULL;
}

const char *const *row_answers(const struct expected_names *names, const char *name) {
    const char *const *answered = map_get(&names->by_name, name ? name : "");
    if (answered || !name || names->unit->matching == MATCH_EXACT)
        return answered;
    /* What comes before a "::" may be left out, as pytest puts the file and the class there. */
    const char *arguments = name + strcspn(name, "<[");
    for (const char *start = name; start;) {
        const char *const *family = family_at(names, start, answered ? strlen(*answered) : 0);
        answered = family ? family : answered;
        const char *scope = strstr(start, "::");
        start = scope && scope < arguments ? scope + strlen("::") : NULL;
    }
    return answered;
}

bool unit_expects_row(struct map *cache, const struct unit_key *unit, const char *name) {
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)unit);
    struct expected_names *names = map_get(cache, key);
    if (!names) {
        names = ARENA_NEW(cache->arena, struct expected_names);
        *names = expected_names_of(cache->arena, unit);
        map_add(cache, arena_copy(cache->arena, key), names);
    }
    return row_answers(names, name) != NULL;
}
