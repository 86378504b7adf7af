#include "history/timeline.h"

#include "base/hash.h"

/* A unit is the same on most nights, so each form of it is kept once. */
static const struct unit_key *keep_owner(struct timeline *timeline, struct arena *scratch,
                                         const struct unit_key *unit) {
    struct arena *arena = timeline->arena;
    uint64_t hash = hash_add(hash_add(HASH_START, unit->id), unit->revision);
    hash = hash_add(hash, arena_printf(scratch, "%d %d %a", unit->matching, unit->threshold.known,
                                       unit->threshold.value));
    EACH (name, &unit->rows)
        hash = hash_add(hash, *name);
    EACH (name, &unit->renamed_from)
        hash = hash_add(hash_add(hash, NULL), *name);
    hash = pairs_hash(hash, &unit->continues);
    hash = unit_gating_hash(hash, unit);
    struct unit_key *kept = map_get(&timeline->owners, hash_text(scratch, hash));
    if (kept)
        return kept;
    struct row place = {.name = unit->variant, .params = unit->params, .revision = unit->revision};
    place = row_keep(arena, &timeline->keeper, &place);
    kept = ARENA_NEW(arena, struct unit_key);
    *kept = (struct unit_key){.id = hash_text(arena, hash),
                              .variant = place.name,
                              .params = place.params,
                              .matching = unit->matching,
                              .revision = place.revision,
                              .threshold = unit->threshold};
    kept->continues = row_keep(arena, &timeline->keeper, &(struct row){.params = unit->continues}).params;
    unit_copy_gating(arena, kept, unit);
    EACH (name, &unit->rows)
        LIST_PUSH(arena, &kept->rows, arena_copy(arena, *name));
    EACH (name, &unit->renamed_from)
        LIST_PUSH(arena, &kept->renamed_from, arena_copy(arena, *name));
    map_add(&timeline->owners, kept->id, kept);
    return kept;
}

static const struct conditions *conditions_of(struct timeline *timeline, struct arena *scratch,
                                              const struct record *record, const struct row *line,
                                              const struct unit_key *owner) {
    const bool accounted = owner && record->release;
    const char *parts[] = {line->unit,
                           line->device,
                           line->driver,
                           line->revision,
                           direction_names[line->better],
                           owner ? owner->id : NULL,
                           accounted ? "accounted" : NULL};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, parts[i]);
    struct conditions *known = map_get(&timeline->conditions, hash_text(scratch, hash));
    if (!known) {
        struct row kept = row_keep(timeline->arena, &timeline->keeper, line);
        known = ARENA_NEW(timeline->arena, struct conditions);
        *known = (struct conditions){kept.unit,
                                     kept.device,
                                     kept.driver,
                                     kept.revision,
                                     kept.better,
                                     owner,
                                     record_device_is_cpu(record, line->device),
                                     accounted};
        map_add(&timeline->conditions, hash_text(timeline->arena, hash), known);
    }
    return known;
}

static struct series *series_for(struct timeline *timeline, struct arena *scratch, const struct row *line) {
    struct series *series = map_get(&timeline->by_key, row_series_key(scratch, line));
    if (!series) {
        struct row name = {.suite = line->suite,
                           .platform = line->platform,
                           .node = line->node,
                           .name = line->name,
                           .params = line->params,
                           .metric = line->metric};
        series = ARENA_NEW(timeline->arena, struct series);
        series->name = row_keep(timeline->arena, &timeline->keeper, &name);
        map_add(&timeline->by_key, row_series_key(timeline->arena, line), series);
        LIST_PUSH(timeline->arena, timeline, series);
    }
    return series;
}

const struct run_info *timeline_add(struct timeline *timeline, const struct run_index *index,
                                    const struct map *places) {
    struct arena *arena = timeline->arena, scratch = {0};
    const struct run_info *run = run_keep(arena, &timeline->keeper, &index->record->run);
    timeline->by_key.arena = timeline->conditions.arena = timeline->owners.arena = arena;
    const struct outcome *outcome = NULL;
    const struct unit_key *owner = NULL;
    LIST_PUSH(arena, &timeline->runs, run);
    EACH (each, index) {
        const struct line_group *group = *each;
        if (!status_is_fine(group->worst->status) ||
            (places && !map_get(places, place_key(&scratch, group->worst))))
            continue;
        if (group->outcome != outcome) {
            outcome = group->outcome;
            owner = outcome ? keep_owner(timeline, &scratch, &outcome->unit) : NULL;
        }
        EACH (line, &group->measured) {
            struct series *series = series_for(timeline, &scratch, *line);
            LIST_PUSH(arena, series,
                      (struct point){(*line)->value.value,
                                     conditions_of(timeline, &scratch, index->record, *line, owner), run,
                                     *line == group->lead});
        }
    }
    arena_free(&scratch);
    return run;
}

#define REVERSE(list)                                                                                        \
    for (size_t low = 0, high = (list)->count; low + 1 < high; low++, high--) {                              \
        __typeof__(*(list)->items) item = (list)->items[low];                                                \
        (list)->items[low] = (list)->items[high - 1];                                                        \
        (list)->items[high - 1] = item;                                                                      \
    }

void timeline_reverse(struct timeline *timeline) {
    REVERSE(&timeline->runs)
    EACH (series, timeline)
        REVERSE(*series)
}

int point_compare(const void *left, const void *right) {
    const struct run_info *a = ((const struct point *)left)->run, *b = ((const struct point *)right)->run;
    return a->date != b->date ? COMPARE(a->date, b->date) : text_compare(a->id, b->id);
}

struct row point_row(const struct series *series, const struct point *point) {
    const struct conditions *conditions = point->conditions;
    struct row row = series->name;
    row.value = (struct number){point->value, true};
    row.unit = conditions->unit;
    row.better = conditions->better;
    row.device = conditions->device;
    row.driver = conditions->driver;
    row.revision = conditions->revision;
    return row;
}
