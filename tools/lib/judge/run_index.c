#include "judge/run_index.h"

static void add_line(struct arena *arena, struct run_index *index, const struct row *row,
                     const struct outcome *outcome) {
    const char *key = row_key(arena, row);
    struct line_group *group = map_get(&index->by_row, key);
    if (!group) {
        map_add(&index->by_row, key, group = ARENA_NEW(arena, struct line_group));
        *group = (struct line_group){.worst = row, .outcome = outcome, .by_metric.arena = arena};
        LIST_PUSH(arena, index, group);
    }
    LIST_PUSH(arena, group, row);
    if (status_severity(row->status) > status_severity(group->worst->status))
        group->worst = row;
    if (row->status == STATUS_OK && row->value.known && !group_metric(group, row->metric)) {
        LIST_PUSH(arena, &group->measured, row);
        if (group->lead)
            map_add(&group->by_metric, row->metric, row);
        else
            group->lead = row;
    }
}

struct run_index run_index_of(struct arena *arena, const struct record *record) {
    struct run_index index = {.record = record, .planned = record->outcomes.count > 0, .by_row.arena = arena};
    struct unit_rows of_units = record_unit_rows(arena, record);
    EACH (each, &of_units) {
        each->row.device = device_name(&each->outcome->unit.same_device, each->row.device);
        add_line(arena, &index, &each->row, each->outcome);
    }
    EACH (row, &record->imported)
        add_line(arena, &index, row, NULL);
    return index;
}

struct run_index run_index_of_rows(struct arena *arena, struct rows rows) {
    struct record *record = ARENA_NEW(arena, struct record);
    record->imported = rows;
    return run_index_of(arena, record);
}

const struct line_group *run_index_find(const struct run_index *index, const struct row *like) {
    return map_get(&index->by_row, row_key(index->by_row.arena, like));
}

bool group_is_measured(const struct line_group *group) {
    return group && group->lead && status_is_fine(group->worst->status);
}

const struct row *group_metric(const struct line_group *group, const char *metric) {
    if (!group || !group->lead)
        return NULL;
    return text_equal(group->lead->metric, metric) ? group->lead : map_get(&group->by_metric, metric);
}

const char *place_key(struct arena *arena, const struct row *row) {
    return row_key(arena, &(struct row){.suite = row->suite, .platform = row->platform});
}

struct map run_index_places(struct arena *arena, const struct run_index *index) {
    struct map places = {.arena = arena};
    EACH (group, index)
        map_add(&places, place_key(arena, (*group)->worst), (*group)->worst);
    return places;
}
