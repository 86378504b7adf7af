#include "judge/timeline.h"

#include "base/hash.h"

static const struct conditions *conditions_of(struct timeline *timeline, struct arena *scratch,
                                              const struct row *line, const struct outcome *outcome) {
    struct number threshold = outcome ? outcome->unit.threshold : (struct number){0};
    uint64_t hash = hash_add(hash_add(hash_add(hash_add(HASH_START, line->unit), line->device), line->driver),
                             line->revision);
    hash = hash_add(hash_add(hash, direction_names[line->better]),
                    threshold.known ? arena_printf(scratch, "%a", threshold.value) : NULL);
    struct conditions *known = map_get(&timeline->conditions, hash_text(scratch, hash));
    if (!known) {
        struct row kept = row_keep(timeline->arena, &timeline->keeper, line);
        known = ARENA_NEW(timeline->arena, struct conditions);
        *known =
            (struct conditions){kept.unit, kept.device, kept.driver, kept.revision, kept.better, threshold};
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

const struct run_info *timeline_add(struct timeline *timeline, const struct sheet *sheet,
                                    const struct map *places) {
    struct arena *arena = timeline->arena, scratch = {0};
    const struct run_info *run = run_keep(arena, &timeline->keeper, &sheet->record->run);
    timeline->by_key.arena = timeline->conditions.arena = arena;
    LIST_PUSH(arena, &timeline->runs, run);
    EACH (each, sheet) {
        const struct line_group *group = *each;
        if (!status_is_fine(group->gravest->status) ||
            (places && !map_get(places, place_key(&scratch, group->gravest))))
            continue;
        EACH (line, &group->measured) {
            struct series *series = series_for(timeline, &scratch, *line);
            LIST_PUSH(arena, series,
                      (struct point){(*line)->value.value,
                                     conditions_of(timeline, &scratch, *line, group->outcome), run,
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

const struct series *timeline_find(const struct timeline *timeline, const struct row *like) {
    return map_get(&timeline->by_key, row_series_key(timeline->arena, like));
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
