#include "history/past.h"

/* The dates of two whole runs of one suite on one platform. */
struct place_dates {
    int64_t newest, newest_unaccounted;
};

struct builder {
    struct arena *arena;
    const struct lineage *lineage;
    const struct run_info *head;
    const char *head_key;
    struct past past;
    struct map places;     /* to struct place_dates */
    struct map first_seen; /* by variant and axis, to the oldest point that had that axis */
    LIST_OF(struct past_series *);
};

static bool is_earlier(const struct builder *builder, const struct run_info *run) {
    const struct run_info *head = builder->head;
    if (run->trial || (!head->undated && !run->undated && run->date > head->date))
        return false;
    return !text_equal(run->id, head->id) || !text_equal(run_key(builder->arena, run), builder->head_key);
}

static const char *device_key(struct arena *arena, const struct row *row) {
    return row_key(arena, &(struct row){.platform = row->platform, .name = row->device});
}

bool past_has_device(const struct past *past, const struct row *row) {
    return map_get(&past->devices, device_key(past->devices.arena, row)) != NULL;
}

static const char *axis_key(struct arena *arena, const struct row *row, const char *axis, const char *value) {
    struct row key = {.suite = row->suite, .platform = row->platform, .name = row->name, .metric = axis};
    return arena_printf(arena, "%s %s", row_series_key(arena, &key), value ? value : "");
}

static void note_oldest(struct builder *builder, const char *key, int64_t date) {
    int64_t *oldest = map_get(&builder->first_seen, key);
    if (!oldest)
        map_add(&builder->first_seen, key, oldest = ARENA_NEW(builder->arena, int64_t));
    if (!*oldest || date < *oldest)
        *oldest = date;
}

static void note_axes(struct builder *builder, const struct series *series) {
    const struct point *first = series->items;
    if (!first->conditions->owner || !is_earlier(builder, first->run))
        return;
    EACH (axis, &first->conditions->owner->params) {
        note_oldest(builder, axis_key(builder->arena, &series->name, axis->key, NULL), first->run->date);
        note_oldest(builder, axis_key(builder->arena, &series->name, axis->key, axis->value),
                    first->run->date);
    }
}

/* Only a value that the axis had from its first day continues what came before. An axis that began as [1] and
 * is now [4] has one value again, but that value measures something else. */
static bool is_continued(const struct builder *builder, const struct row *old, const struct row *renamed) {
    EACH (param, &renamed->params) {
        if (pairs_get(&old->params, param->key))
            continue;
        const int64_t *of_axis =
            map_get(&builder->first_seen, axis_key(builder->arena, old, param->key, NULL));
        const int64_t *of_value =
            map_get(&builder->first_seen, axis_key(builder->arena, old, param->key, param->value));
        if (of_axis && (!of_value || *of_value > *of_axis))
            return false;
    }
    return true;
}

static struct past_series *series_named(struct builder *builder, const struct row *name) {
    const char *key = row_series_key(builder->arena, name);
    struct past_series *found = map_get(&builder->past.by_series, key);
    if (!found) {
        found = ARENA_NEW(builder->arena, struct past_series);
        found->series.name = *name;
        map_add(&builder->past.by_series, key, found);
        LIST_PUSH(builder->arena, builder, found);
    }
    return found;
}

/* Returns the conditions under the head's name for their device. */
static const struct conditions *note_device(struct builder *builder, const struct series *series,
                                            const struct conditions *conditions) {
    struct conditions *renamed = ARENA_NEW(builder->arena, struct conditions);
    *renamed = *conditions;
    renamed->device = device_name(&builder->lineage->same_device, conditions->device);
    struct row row = {.platform = series->name.platform, .device = renamed->device};
    map_add(&builder->past.devices, device_key(builder->arena, &row), renamed);
    return renamed;
}

static void note_run(const struct builder *builder, struct place_dates *dates, const struct point *point) {
    /* A part of a suite does not show what the whole has. */
    if (point->run->partial && !builder->head->partial)
        return;
    if (point->run->date > dates->newest)
        dates->newest = point->run->date;
    if (!point->conditions->accounted && point->run->date > dates->newest_unaccounted)
        dates->newest_unaccounted = point->run->date;
}

static void add_series(struct builder *builder, const struct series *series, struct place_dates *dates) {
    const struct conditions *stored = NULL, *renamed = NULL;
    struct past_series *target = NULL;
    EACH (each, series) {
        if (!is_earlier(builder, each->run))
            continue;
        if (each->conditions != stored) {
            stored = each->conditions;
            renamed = note_device(builder, series, stored);
            struct row name =
                lineage_rename(builder->lineage, &(struct base_row){series->name, stored->owner, false});
            target = is_continued(builder, &series->name, &name) ? series_named(builder, &name) : NULL;
        }
        struct point point = *each;
        point.conditions = renamed;
        note_run(builder, dates, &point);
        if (target)
            LIST_PUSH(builder->arena, &target->series, point);
    }
}

static int compare_points(const void *left, const void *right) {
    const struct run_info *a = ((const struct point *)left)->run, *b = ((const struct point *)right)->run;
    return a->date != b->date ? COMPARE(a->date, b->date) : text_compare(a->id, b->id);
}

static void expect_series(struct builder *builder, struct past_series *past_series) {
    struct series *series = &past_series->series;
    const struct place_dates *dates = map_get(&builder->places, place_key(builder->arena, &series->name));
    const struct point *newest = NULL;
    bool led = false;
    LIST_SORT(series, compare_points);
    EACH (point, series) {
        if (point->run->date < dates->newest_unaccounted) {
            past_series->first_binding++;
        } else if (!point->run->partial || builder->head->partial) {
            bool same_method =
                newest && text_equal(newest->conditions->revision, point->conditions->revision);
            led = point->leads || (led && same_method);
            newest = point;
        }
    }
    if (!newest)
        return;
    /* What the suite has taken out is listed once, by the first run without it. */
    struct base_row old = {point_row(series, newest), newest->conditions->owner, led};
    enum fate fate = lineage_heir(builder->lineage, &old).fate;
    bool still_owed = builder->lineage->head->planned && (fate == FATE_OWED || fate == FATE_UNCLAIMED);
    if (newest->run->date >= dates->newest || still_owed)
        LIST_PUSH(builder->arena, &builder->past.expected, old);
}

struct past past_of(const struct lineage *lineage, const struct timeline *timeline) {
    struct arena *arena = lineage->arena;
    const struct run_info *head = &lineage->head->record->run;
    struct builder builder = {arena,
                              lineage,
                              head,
                              run_key(arena, head),
                              .past = {.by_series.arena = arena, .devices.arena = arena},
                              .places.arena = arena,
                              .first_seen.arena = arena};
    EACH (group, lineage->head)
        map_add(&builder.places, place_key(arena, (*group)->worst), ARENA_NEW(arena, struct place_dates));
    EACH (series, timeline)
        note_axes(&builder, *series);
    EACH (series, timeline) {
        struct place_dates *dates = map_get(&builder.places, place_key(arena, &(*series)->name));
        if (dates)
            add_series(&builder, *series, dates);
    }
    EACH (series, &builder)
        expect_series(&builder, *series);
    return builder.past;
}
