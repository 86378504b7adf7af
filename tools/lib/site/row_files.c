#include "site/row_files.h"

#include "history/judge_history.h"
#include "judge/cost.h"
#include "site/json_out.h"

static struct number edge_of(const struct finding *finding, struct number change, double factor) {
    return (struct number){finding->base.value * (1 + change.value) * factor,
                           finding->base.known && change.known};
}

/* In the newest point's unit. A point in a unit that cannot be converted keeps its value, and gets a mark. */
static void add_points(struct text *out, const struct site_data *data, const struct series *series,
                       const struct finding *findings) {
    const char *unit = series->items[series->count - 1].conditions->unit;
    json_key(out, "points");
    json_open(out, '[');
    for (size_t i = 0; i < series->count; i++) {
        const struct point *point = &series->items[i];
        double factor = unit_factor(point->conditions->unit, unit);
        factor = factor ? factor : 1;
        json_count(out, (int64_t)survey_run_number(data, point->run));
        json_number(out, point->value * factor);
        json_maybe(out, edge_of(&findings[i], findings[i].low, factor));
        json_maybe(out, edge_of(&findings[i], findings[i].high, factor));
    }
    json_close(out, ']');
}

static void add_other_units(struct text *out, const struct series *series) {
    const char *unit = series->items[series->count - 1].conditions->unit;
    json_key(out, "otherUnits");
    json_open(out, '[');
    for (size_t i = 0; i < series->count; i++)
        if (unit_factor(series->items[i].conditions->unit, unit) == 0) {
            json_open(out, '[');
            json_count(out, (int64_t)i);
            json_text(out, series->items[i].conditions->unit);
            json_close(out, ']');
        }
    json_close(out, ']');
}

static void add_event(struct text *out, size_t point, const char *kind, struct number change,
                      const char *text) {
    json_open(out, '[');
    json_count(out, (int64_t)point);
    json_text(out, kind);
    json_maybe(out, change);
    json_text(out, text);
    json_close(out, ']');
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
    json_open(out, '{');
    json_key(out, "metric");
    json_text(out, series->name.metric);
    json_key(out, "unit");
    json_text(out, newest->conditions->unit);
    json_key(out, "better");
    json_text(out, direction_names[newest->conditions->better]);
    add_points(out, data, series, findings);
    add_other_units(out, series);
    json_key(out, "events");
    json_open(out, '[');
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
        json_row_name(&out, &row->name);
        text_add(&out, ",\"metrics\":[");
        EACH (series, &row->metrics)
            add_metric(&out, data, *series, policy);
        text_add(&out, "],\"gaps\":[");
        EACH (gap, &row->gaps) {
            json_open(&out, '[');
            json_count(&out, (int64_t)gap->run);
            json_text(&out, status_names[gap->status]);
            json_text(&out, gap->reason);
            json_close(&out, ']');
        }
        text_add(&out, "]}");
        site_folder_write(data->site, arena_printf(&scratch, "rows/%s", row->key), &out);
        arena_free(&scratch);
    }
}
