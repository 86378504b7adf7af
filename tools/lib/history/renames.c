#include "history/renames.h"

#include "judge/lineage.h"

/* The variant that last claimed a former name. */
struct claim {
    const struct point *point;
    struct map row_names;
};

static const struct point *newest_of(const struct series *series) {
    return &series->items[series->count - 1];
}

static const char *variant_key(struct arena *arena, const struct series *series, const char *variant) {
    return row_key(
        arena,
        &(struct row){.suite = series->name.suite, .platform = series->name.platform, .name = variant});
}

static void add_claims(struct map *claims, const struct series *series) {
    struct arena *arena = claims->arena;
    const struct point *newest = newest_of(series);
    const struct unit_key *owner = newest->conditions->owner;
    for (size_t i = 0; owner && i < owner->renamed_from.count; i++) {
        const char *key = variant_key(arena, series, owner->renamed_from.items[i]);
        map_add(claims, key, ARENA_NEW(arena, struct claim));
        struct claim *claim = map_get(claims, key);
        if (!claim->point || !text_equal(claim->point->conditions->owner->variant, owner->variant))
            *claim = (struct claim){newest, {.arena = arena}};
        map_add(&claim->row_names, series->name.name, series);
    }
}

/* The series that took over from this one, or NULL. */
static const struct series *heir_of(const struct timeline *timeline, const struct map *claims,
                                    const struct series *series) {
    struct arena *arena = claims->arena;
    const struct unit_key *owner = newest_of(series)->conditions->owner;
    const struct claim *claim = owner ? map_get(claims, variant_key(arena, series, owner->variant)) : NULL;
    if (!claim)
        return NULL;
    const struct row name = lineage_follow_variant(
        arena, &series->name, owner->variant, claim->point->conditions->owner->variant, &claim->row_names);
    const struct series *heir = map_get(&timeline->by_key, row_series_key(arena, &name));
    /* A name that came back into use is a series of its own. */
    return heir && heir->items[0].run->date > newest_of(series)->run->date ? heir : NULL;
}

static int compare_ends(const void *left, const void *right) {
    return point_compare(newest_of(*(const struct series *const *)left),
                         newest_of(*(const struct series *const *)right));
}

/* `joined` leads from a series' key to its longer copy. */
static const struct series *longest(const struct map *joined, const struct series *series) {
    const struct series *copy =
        joined->count ? map_get(joined, row_series_key(joined->arena, &series->name)) : NULL;
    return copy ? copy : series;
}

static void hand_on(struct arena *arena, struct map *joined, const struct series *former,
                    const struct series *heir) {
    const char *key = row_series_key(joined->arena, &heir->name);
    struct series *copy = map_get(joined, key);
    if (!copy) {
        copy = ARENA_NEW(arena, struct series);
        copy->name = heir->name;
        EACH (point, heir)
            LIST_PUSH(arena, copy, *point);
        map_add(joined, key, copy);
    }
    EACH (point, former)
        LIST_PUSH(arena, copy, *point);
    LIST_SORT(copy, point_compare);
}

struct series_list series_across_renames(struct arena *arena, const struct timeline *timeline,
                                         enum former_names former_names) {
    struct arena scratch = {0};
    struct map claims = {.arena = &scratch}, joined = {.arena = &scratch};
    struct series_list by_end = {0}, list = {0};
    /* Oldest first, so that the last claim stands, and a series has its whole past before it hands it on. */
    EACH (series, timeline)
        LIST_PUSH(&scratch, &by_end, *series);
    LIST_SORT(&by_end, compare_ends);
    EACH (series, &by_end)
        add_claims(&claims, *series);
    EACH (series, &by_end) {
        const struct series *heir = claims.count ? heir_of(timeline, &claims, *series) : NULL;
        if (heir)
            hand_on(arena, &joined, longest(&joined, *series), heir);
    }
    EACH (series, timeline)
        if (former_names == FORMER_NAMES_KEPT || !joined.count || !heir_of(timeline, &claims, *series))
            LIST_PUSH(arena, &list, longest(&joined, *series));
    arena_free(&scratch);
    return list;
}
