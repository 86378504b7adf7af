#include "judge/gaps.h"

#include "base/hash.h"

struct gaps gaps_of(struct arena *arena, const struct run_index *index) {
    struct gaps gaps = {.index = index};
    struct map seen = {.arena = arena};
    EACH (group, index) {
        if (group_is_measured(*group))
            continue;
        uint64_t names = HASH_START;
        EACH (param, &(*group)->worst->params)
            names = hash_add(names, param->key);
        if (map_add(&seen, hash_text(arena, names), *group))
            LIST_PUSH(arena, &gaps, (*group)->worst->params);
    }
    return gaps;
}

/* The group of this row with only the params that `example` names, or NULL. */
static const struct line_group *find_narrowed(struct arena *scratch, const struct run_index *index,
                                              const struct row *row, const struct pairs *example) {
    struct row narrowed = *row;
    narrowed.params = (struct pairs){0};
    EACH (param, example) {
        const char *value = pairs_get(&row->params, param->key);
        if (!value)
            return NULL;
        LIST_PUSH(scratch, &narrowed.params, (struct pair){param->key, value});
    }
    return run_index_find(index, &narrowed);
}

const struct line_group *gap_for(const struct gaps *gaps, const struct row *row) {
    struct arena scratch = {0};
    const struct line_group *gap = NULL;
    EACH (example, gaps) {
        const struct line_group *group = find_narrowed(&scratch, gaps->index, row, example);
        if (!gap && group && !group_is_measured(group))
            gap = group;
    }
    arena_free(&scratch);
    return gap;
}
