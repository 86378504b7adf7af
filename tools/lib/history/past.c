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
    struct map places;      /* to struct place_dates */
    struct map axis_starts; /* by row: for each axis, the oldest point that had it */
    struct map in_head;     /* by variant, to the list of its series that the head has measured */
    LIST_OF(struct past_series *);
};

static bool is_earlier(const struct builder *builder, const struct run_info *run) {
    const struct run_info *head = builder->head;
    if (run->trial || (!head->undated && !run->undated && run->date > head->date))
        return false;
    return !text_equal(run->id, head->id) || !text_equal(run_key(builder->arena, run), builder->head_key);
}

/* `other` is NULL for one device, or else the second of two that one series has run on. */
static const char *device_key(struct arena *arena, const char *platform, const char *device,
                              const char *other) {
    return row_series_key(arena, &(struct row){.platform = platform, .name = device, .metric = other});
}

bool past_has_device(const struct past *past, const char *platform, const char *device, const char *other) {
    return map_get(&past->devices, device_key(past->devices.arena, platform, device, other)) != NULL;
}

static void note_device_pairs(struct builder *builder, const struct series *series) {
    struct strings devices = {0};
    EACH (point, series)
        if (point->conditions->device && !strings_contain(&devices, point->conditions->device))
            LIST_PUSH(builder->arena, &devices, point->conditions->device);
    EACH (one, &devices)
        EACH (other, &devices)
            map_add(&builder->past.devices, device_key(builder->arena, series->name.platform, *one, *other),
                    *one);
}

static const char *key_of_row_name(struct arena *arena, const struct row *row, const char *name) {
    return row_key(arena, &(struct row){.suite = row->suite, .platform = row->platform, .name = name});
}

struct axis_start {
    const char *axis;
    const struct point *point;
};

struct axis_starts {
    LIST_OF(struct axis_start);
};

static void note_axes(struct builder *builder, const struct series *series) {
    const struct point *first = series->items;
    if (!first->conditions->owner || !is_earlier(builder, first->run))
        return;
    const char *key = key_of_row_name(builder->arena, &series->name, series->name.name);
    map_add(&builder->axis_starts, key, ARENA_NEW(builder->arena, struct axis_starts));
    struct axis_starts *starts = map_get(&builder->axis_starts, key);
    EACH (axis, &first->conditions->owner->params) {
        struct axis_start *known = NULL;
        EACH (start, starts)
            known = text_equal(start->axis, axis->key) ? start : known;
        if (!known)
            LIST_PUSH(builder->arena, starts, (struct axis_start){axis->key, first});
        else if (first->run->date < known->point->run->date)
            known->point = first;
    }
}

/* The run that added an axis decided which of its values continues a series, whatever the axis holds now.
 * Release 0.1 continued none. */
static struct row continue_as_decided(const struct builder *builder, struct row name) {
    const struct axis_starts *starts =
        map_get(&builder->axis_starts, key_of_row_name(builder->arena, &name, name.name));
    for (size_t i = 0; starts && i < starts->count; i++) {
        const char *axis = starts->items[i].axis;
        const struct conditions *then = starts->items[i].point->conditions;
        const char *value = then->accounted ? pairs_get(&then->owner->continues, axis) : "(none)";
        if (value && !pairs_get(&name.params, axis) &&
            lineage_has_axis(builder->lineage, &name, then->owner, axis))
            name.params = pairs_with(builder->arena, &name.params, axis, value);
    }
    return name;
}

static struct past_series *series_named(struct builder *builder, const struct row *name) {
    const char *key = row_series_key(builder->arena, name);
    struct past_series *found = map_get(&builder->past.by_series, key);
    if (!found) {
        found = ARENA_NEW(builder->arena, struct past_series);
        found->series.name = *name;
        LIST_PUSH(builder->arena, &found->keys, key);
        map_add(&builder->past.by_series, key, found);
        LIST_PUSH(builder->arena, builder, found);
    }
    return found;
}

/* Returns the conditions under the head's name for their device. */
static const struct conditions *note_device(struct builder *builder, const struct series *series,
                                            const struct conditions *conditions) {
    const char *device = device_name(&builder->lineage->same_device, conditions->device);
    map_add(&builder->past.devices, device_key(builder->arena, series->name.platform, device, NULL),
            conditions);
    if (text_equal(device, conditions->device))
        return conditions;
    struct conditions *renamed = ARENA_NEW(builder->arena, struct conditions);
    *renamed = *conditions;
    renamed->device = device;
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

/* A store's points may be millions, so a past borrows the timeline's for as long as they follow each other
 * there, unchanged and in order. A borrowed list has no spare room, so the first push copies it. */
static void add_point(struct arena *arena, struct series *past, struct point *point,
                      const struct conditions *conditions) {
    const bool can_borrow = conditions == point->conditions &&
                            (!past->count || (past->items + past->count == point &&
                                              point_compare(&past->items[past->count - 1], point) < 0));
    if (can_borrow) {
        past->items = point - past->count;
        past->capacity = ++past->count;
    } else {
        LIST_PUSH(arena, past, (struct point){point->value, conditions, point->run, point->leads});
    }
}

static void add_series(struct builder *builder, const struct series *series, struct place_dates *dates) {
    const struct conditions *stored = NULL, *renamed = NULL;
    const char *stored_key = row_series_key(builder->arena, &series->name);
    struct past_series *target = NULL;
    EACH (each, series) {
        if (!is_earlier(builder, each->run))
            continue;
        if (!target || each->conditions != stored) {
            stored = each->conditions;
            renamed = note_device(builder, series, stored);
            const struct base_row old = {continue_as_decided(builder, series->name), stored->owner, false};
            const struct row name = lineage_rename(builder->lineage, &old);
            target = series_named(builder, &name);
            if (!strings_contain(&target->keys, stored_key))
                LIST_PUSH(builder->arena, &target->keys, stored_key);
        }
        note_run(builder, dates, each);
        add_point(builder->arena, &target->series, each, renamed);
    }
}

static const char *key_of_owner(const struct builder *builder, const struct series *series) {
    const struct unit_key *owner = series->items[0].conditions->owner;
    return key_of_row_name(builder->arena, &series->name, owner ? owner->variant : series->name.name);
}

static bool is_in_head(const struct builder *builder, const struct series *series) {
    return group_metric(run_index_find(builder->lineage->head, &series->name), series->name.metric) != NULL;
}

/* Whether `series` only ever stood in for `original`, as when a metric is renamed by mistake. */
static bool stood_in_for(const struct series *series, const struct series *original) {
    const int64_t first = series->items[0].run->date, last = series->items[series->count - 1].run->date;
    EACH (point, original)
        if (point->run->date >= first && point->run->date <= last)
            return false;
    return original->items[0].run->date < first;
}

/* Taking back a change that the gate refused is no change of its own. */
static bool was_reverted(const struct builder *builder, const struct series *series) {
    const struct series_list *siblings = map_get(&builder->in_head, key_of_owner(builder, series));
    for (size_t i = 0; siblings && i < siblings->count; i++)
        if (stood_in_for(series, siblings->items[i]))
            return true;
    return false;
}

static void survey_series(struct builder *builder, struct series *series) {
    LIST_SORT(series, point_compare);
    note_device_pairs(builder, series);
    if (!is_in_head(builder, series))
        return;
    const char *key = key_of_owner(builder, series);
    map_add(&builder->in_head, key, ARENA_NEW(builder->arena, struct series_list));
    LIST_PUSH(builder->arena, (struct series_list *)map_get(&builder->in_head, key), series);
}

static void expect_series(struct builder *builder, struct past_series *past_series) {
    struct series *series = &past_series->series;
    const struct place_dates *dates = map_get(&builder->places, place_key(builder->arena, &series->name));
    const struct point *newest = NULL;
    bool led = false;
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
    if (!newest || (!is_in_head(builder, series) && was_reverted(builder, series)))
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
                              .axis_starts.arena = arena,
                              .in_head.arena = arena};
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
        survey_series(&builder, &(*series)->series);
    EACH (series, &builder)
        expect_series(&builder, *series);
    return builder.past;
}
