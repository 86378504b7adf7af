#include "site/views.h"

#include "history/replay.h"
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

static void add_event(struct text *out, size_t point, const char *kind, struct number change,
                      const char *text) {
    json_put(out, json_pack("[isoo]", (int)point, kind, json_of_rounded(change), json_of_text(text)));
}

static void add_marks(struct text *out, size_t point, const struct conditions *before,
                      const struct conditions *after) {
    bool same_unit = unit_factor(before->unit, after->unit) != 0;
    const struct {
        const char *what, *before, *after;
        bool changed;
    } marks[] = {
        {"device", before->device, after->device, before->device && after->device},
        {"driver", before->driver, after->driver, before->driver && after->driver},
        {"revision", before->revision, after->revision, true},
        {"unit", before->unit, after->unit, !same_unit},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i].changed && !text_equal(marks[i].before, marks[i].after))
            add_event(out, point, marks[i].what, (struct number){0},
                      arena_printf(out->arena, "from %s to %s", marks[i].before ? marks[i].before : "none",
                                   marks[i].after ? marks[i].after : "none"));
}

static size_t first_point_of(const struct series *series, size_t point, const char *since) {
    while (point && !text_equal(series->items[point].run->id, since))
        point--;
    return point;
}

/* A change is marked where it began, once it is confirmed. A suspect is marked only if it never was. */
static void add_changes(struct text *out, const struct series *series, const struct finding *findings) {
    bool *begins = ARENA_ARRAY(out->arena, bool, series->count);
    for (size_t i = 0; i < series->count; i++) {
        const struct finding *finding = &findings[i];
        bool changed = finding->verdict == VERDICT_SLOWER || finding->verdict == VERDICT_FASTER;
        size_t first = changed ? first_point_of(series, i, finding->since) : i;
        if (first == i || begins[first])
            continue;
        begins[first] = true;
        add_event(out, first, verdict_names[finding->verdict], finding->change,
                  arena_printf(out->arena, "confirmed by run %s", series->items[i].run->id));
    }
    for (size_t i = 0; i < series->count; i++)
        if (findings[i].verdict == VERDICT_SUSPECT && !begins[i])
            add_event(out, i, verdict_names[VERDICT_SUSPECT], findings[i].change,
                      "out of band in this run only");
}

static void add_metric(struct text *out, const struct site_data *data, const struct series *series,
                       const struct policy *policy) {
    const struct point *newest = &series->items[series->count - 1];
    const struct finding *findings = history_replay(out->arena, series, policy);
    text_add(out, "{\"metric\":");
    json_put(out, json_of_text(series->name.metric));
    text_add(out, ",\"unit\":");
    json_put(out, json_of_text(newest->conditions->unit));
    text_add(out, ",\"better\":");
    json_put(out, json_of_text(direction_names[newest->conditions->better]));
    text_add(out, ",\"points\":[");
    add_points(out, data, series, findings);
    text_add(out, "],\"otherUnits\":[");
    add_other_units(out, series);
    text_add(out, "],\"events\":[");
    add_changes(out, series, findings);
    for (size_t i = 1; i < series->count; i++)
        if (series->items[i - 1].conditions != series->items[i].conditions)
            add_marks(out, i, series->items[i - 1].conditions, series->items[i].conditions);
    text_add(out, "]}");
}

void row_files_write(const struct site_data *data, const struct policy *policy) {
    EACH (each, &data->rows) {
        const struct known_row *row = *each;
        struct arena scratch = {0};
        struct text out = {.arena = &scratch};
        if (!row->in_nightly)
            continue;
        text_add(&out, "{\"name\":");
        json_put(&out, site_row_json(&row->name));
        text_add(&out, ",\"metrics\":[");
        for (size_t i = 0; i < row->metrics.count; i++) {
            text_add(&out, i ? "," : "");
            add_metric(&out, data, row->metrics.items[i], policy);
        }
        text_add(&out, "],\"gaps\":[");
        EACH (gap, &row->gaps)
            json_put(&out, site_gap_json(gap->run, gap->status, gap->reason));
        text_add(&out, "]}");
        site_folder_write(data->site, arena_printf(&scratch, "rows/%s", row->key), &out);
        arena_free(&scratch);
    }
}
