#include "site/views.h"

#include "history/changes.h"
#include "history/replay.h"
#include "judge/competitors.h"
#include "judge/cost.h"

static struct number edge_of(const struct finding *finding, struct number change, double factor) {
    return (struct number){finding->base.value * (1 + change.value) * factor,
                           finding->base.known && change.known};
}

/* In the newest point's unit. A point in a unit that cannot be converted keeps its value, and gets a mark. */
static void add_points(struct text *out, const struct site_data *data, const struct series *series,
                       const struct finding *findings) {
    const char *unit = series->items[series->count - 1].conditions->unit;
    for (size_t i = 0; i < series->count; i++) {
        const struct point *point = &series->items[i];
        double factor = unit_factor(point->conditions->unit, unit);
        factor = factor ? factor : 1;
        json_put_count(out, site_run_number(data, point->run));
        json_put_rounded(out, (struct number){point->value * factor, true});
        json_put_rounded(out, edge_of(&findings[i], findings[i].low, factor));
        json_put_rounded(out, edge_of(&findings[i], findings[i].high, factor));
    }
}

static void add_other_units(struct text *out, const struct series *series) {
    const char *unit = series->items[series->count - 1].conditions->unit;
    for (size_t i = 0; i < series->count; i++)
        if (unit_factor(series->items[i].conditions->unit, unit) == 0)
            json_put(out, json_pack("[io]", (int)i, json_of_text(series->items[i].conditions->unit)));
}

/* Which points ran on which device, as the first of each stretch. */
static void add_devices(struct text *out, const struct series *series) {
    for (size_t i = 0; i < series->count; i++) {
        const char *device = series->items[i].conditions->device;
        if (!text_equal(device, i ? series->items[i - 1].conditions->device : NULL))
            json_put(out, json_pack("[io]", (int)i, json_of_text(device)));
    }
}

static void add_changes(struct text *out, const struct series *series, const struct series_changes *changes) {
    EACH (change, changes) {
        json_t *event = json_pack("{sisssoso}", "point", (int)(change->since - series->items), "kind",
                                  change->word, "change", json_of_rounded(change->size), "text",
                                  json_of_text(series_change_detail(out->arena, change)));
        json_object_set_new(
            event, "commits",
            json_pack("[oo]", json_of_text(change->commits.good), json_of_text(change->commits.bad)));
        if (change->until)
            json_object_set_new(event, "until", json_integer(change->until - series->items));
        if (change->incident)
            json_object_set_new(event, "incident", json_of_text(change->incident->id));
        json_put(out, event);
    }
}

static void add_mark(struct text *out, size_t point, const char *what, const char *before,
                     const char *after) {
    const char *text =
        arena_printf(out->arena, "from %s to %s", before ? before : "none", after ? after : "none");
    if (!text_equal(before, after))
        json_put(out, json_pack("{sissso}", "point", (int)point, "kind", what, "text", json_of_text(text)));
}

/* Devices that take turns are no news, so a device is marked only when it first comes, and a driver is held
 * against the same device's last. */
static void add_marks(struct text *out, const struct series *series) {
    struct map drivers = {.arena = out->arena}; /* by device */
    for (size_t i = 0; i < series->count; i++) {
        const struct conditions *after = series->items[i].conditions;
        const struct conditions *before = i ? series->items[i - 1].conditions : NULL;
        if (before == after)
            continue;
        const char *device = after->device ? after->device : "";
        const bool is_new_device = map_add(&drivers, device, ARENA_NEW(out->arena, const char *));
        const char **driver = map_get(&drivers, device);
        if (is_new_device && before && before->device && after->device)
            add_mark(out, i, "device", before->device, after->device);
        if (*driver && after->driver)
            add_mark(out, i, "driver", *driver, after->driver);
        *driver = after->driver ? after->driver : *driver;
        if (before)
            add_mark(out, i, "revision", before->revision, after->revision);
        if (before && unit_factor(before->unit, after->unit) == 0)
            add_mark(out, i, "unit", before->unit, after->unit);
    }
}

static void add_metric(struct text *out, const struct site_data *data, const struct series *series,
                       const struct map *incidents) {
    const struct point *newest = &series->items[series->count - 1];
    const struct series_changes changes = series_changes_of(out->arena, series, data->policy, incidents);
    const struct unit_scale scale = unit_scale_of(out->arena, newest->conditions->unit);
    text_add(out, "{\"metric\":");
    json_put(out, json_of_text(series->name.metric));
    text_add(out, ",\"unit\":");
    json_put(out, json_of_text(newest->conditions->unit));
    text_add(out, ",\"kind\":");
    json_put(out, json_of_text(scale.kind));
    text_add(out, ",\"size\":");
    json_put(out, json_of_number(scale.size));
    text_add(out, ",\"better\":");
    json_put(out, json_of_text(direction_names[newest->conditions->better]));
    text_add(out, ",\"points\":[");
    add_points(out, data, series, history_replay(out->arena, series, data->policy));
    text_add(out, "],\"otherUnits\":[");
    add_other_units(out, series);
    text_add(out, "],\"devices\":[");
    add_devices(out, series);
    text_add(out, "],\"events\":[");
    add_changes(out, series, &changes);
    add_marks(out, series);
    text_add(out, "]}");
}

/* The unit that last measured the row; NULL if none did. */
static const struct unit_key *owner_of(const struct known_row *row) {
    const struct series *series = row->metrics.count ? row->metrics.items[0] : NULL;
    return series ? series->items[series->count - 1].conditions->owner : NULL;
}

/* Leads from a contest_key to the keys of its competitors' rows. */
static struct map competitors_by_contest(const struct site_data *data) {
    struct map contests = {.arena = data->arena};
    EACH (row, &data->rows) {
        if (!unit_has_competitor(owner_of(*row), &(*row)->name.params))
            continue;
        const char *contest = contest_key(data->arena, &(*row)->name, owner_of(*row), false);
        map_add(&contests, contest, ARENA_NEW(data->arena, struct strings));
        LIST_PUSH(data->arena, (struct strings *)map_get(&contests, contest), (*row)->key);
    }
    return contests;
}

static struct strings competitors_of(struct arena *arena, const struct known_row *row,
                                     const struct map *contests) {
    const struct unit_key *owner = owner_of(row);
    if (!owner || !owner->competitors.count || unit_has_competitor(owner, &row->name.params))
        return (struct strings){0};
    const struct strings *keys = map_get(contests, contest_key(arena, &row->name, owner, false));
    keys = keys ? keys : map_get(contests, contest_key(arena, &row->name, owner, true));
    return keys ? *keys : (struct strings){0};
}

void row_files_write(const struct site_data *data) {
    const struct map incidents = incidents_by_series(data->arena, &data->ledger);
    const struct map contests = competitors_by_contest(data);
    EACH (each, &data->rows) {
        const struct known_row *row = *each;
        struct arena scratch = {0};
        struct text out = {.arena = &scratch};
        if (!row->in_nightly)
            continue;
        const struct strings competitors = competitors_of(&scratch, row, &contests);
        text_add(&out, "{\"name\":");
        json_put(&out, site_row_json(&row->name));
        text_add(&out, ",\"competitors\":");
        json_put(&out, json_of_strings(&competitors));
        text_add(&out, ",\"metrics\":[");
        for (size_t i = 0; i < row->metrics.count; i++) {
            text_add(&out, i ? "," : "");
            add_metric(&out, data, row->metrics.items[i], &incidents);
        }
        text_add(&out, "],\"gaps\":[");
        EACH (gap, &row->gaps)
            json_put(&out, site_gap_json(gap->run, gap->status, gap->reason));
        text_add(&out, "]}");
        site_folder_write(data->site, arena_printf(&scratch, "rows/%s", row->key), &out);
        arena_free(&scratch);
    }
}
