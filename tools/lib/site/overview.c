#include "site/overview.h"

#include <math.h>
#include <string.h>

#include "judge/cost.h"
#include "site/json_out.h"
#include "site/overview_cells.h"

enum { PAGE_BYTES = 1000000, SPARK_RUNS = 30, SPARK_LEVELS = 26, LONGEST_REASON = 500, MOST_NOTES = 50 };

/* A sparkline spans at least this much, so that quiet noise looks quiet. */
#define LEAST_SPARK_SPAN 0.2

/* A letter for each recent value, from "a" for the lowest. */
static const char *sparkline(struct arena *arena, const struct known_row *row, const char *metric) {
    const struct series *series = row && row->metrics.count ? row->metrics.items[0] : NULL;
    if (!series)
        return NULL;
    EACH (other, &row->metrics)
        series = text_equal((*other)->name.metric, metric) ? *other : series;
    double heights[SPARK_RUNS], low = INFINITY, high = -INFINITY;
    const char *unit = series->items[series->count - 1].conditions->unit;
    size_t count = 0;
    for (size_t i = series->count > SPARK_RUNS ? series->count - SPARK_RUNS : 0; i < series->count; i++) {
        double value = series->items[i].value * unit_factor(series->items[i].conditions->unit, unit);
        if (value <= 0 || !isfinite(value))
            continue;
        heights[count] = log(value);
        low = fmin(low, heights[count]);
        high = fmax(high, heights[count++]);
    }
    char *letters = arena_alloc(arena, count + 1, 1);
    for (size_t i = 0; i < count; i++)
        letters[i] =
            (char)('a' + lround((0.5 + (heights[i] - (low + high) / 2) / fmax(high - low, LEAST_SPARK_SPAN)) *
                                (SPARK_LEVELS - 1)));
    return letters;
}

static void add_cell(struct text *out, const struct site_data *data, const struct overview_cell *cell) {
    const struct finding *finding = &cell->finding;
    const struct row *row = &finding->row;
    const struct known_row *known = map_get(&data->rows_by_key, row_key(out->arena, row));
    json_open(out, '[');
    json_text(out, known && known->in_nightly ? known->key : NULL);
    json_row_name(out, row);
    json_count(out, (int64_t)cell->source);
    json_text(out, verdict_names[finding->verdict]);
    json_text(out, row->metric);
    json_maybe(out, row->value);
    json_text(out, row->unit);
    json_maybe(out, finding->change);
    json_text(out, sparkline(out->arena, known, row->metric));
    if (finding->verdict != VERDICT_SAME || finding->reason) {
        json_text(out, finding->reason ? text_shorten(out->arena, finding->reason, LONGEST_REASON) : NULL);
        json_text(out, finding->outcome ? finding->outcome->shard : NULL);
        json_text(out, finding->before);
        json_text(out, finding->after);
    }
    json_close(out, ']');
}

static int write_pages(const struct site_data *data, const struct overview_cells *cells) {
    int pages = 0;
    for (size_t next = 0; next < cells->count; pages++) {
        struct arena scratch = {0};
        struct text out = {.arena = &scratch};
        json_open(&out, '[');
        do
            add_cell(&out, data, &cells->items[next++]);
        while (next < cells->count &&
               (out.length < PAGE_BYTES ||
                (out.length < PAGE_BYTES * 5 / 4 &&
                 text_equal(cells->items[next].family, cells->items[next - 1].family))));
        json_close(&out, ']');
        site_folder_write(data->site, arena_printf(&scratch, "cells-%d", pages), &out);
        arena_free(&scratch);
    }
    return pages;
}

static const char *repository_of(const struct site_data *data) {
    EACH (run, &data->runs) {
        const char *url = run->info->url, *end = url ? strstr(url, "/actions/runs/") : NULL;
        if (end)
            return arena_copy_bytes(data->arena, url, (size_t)(end - url));
    }
    return NULL;
}

static void add_totals(struct text *out, const struct overview_cells *cells) {
    struct map platforms = {.arena = out->arena}, suites = {.arena = out->arena};
    struct text platform_names = {.arena = out->arena}, suite_names = {.arena = out->arena};
    size_t counts[VERDICT_COUNT] = {0};
    EACH (cell, cells) {
        const struct row *row = &cell->finding.row;
        counts[cell->finding.verdict]++;
        if (row->platform && map_add(&platforms, row->platform, row))
            json_text(&platform_names, row->platform);
        if (row->suite && map_add(&suites, row->suite, row))
            json_text(&suite_names, row->suite);
    }
    text_add(out, arena_printf(out->arena, ",\"platforms\":[%s],\"suites\":[%s],\"counts\":{",
                               text_string(&platform_names), text_string(&suite_names)));
    for (int kind = 0; kind < VERDICT_COUNT; kind++) {
        json_key(out, verdict_names[kind]);
        json_count(out, (int64_t)counts[kind]);
    }
    json_close(out, '}');
}

/* Here, as the page may not have loaded any cell of a place that has stopped running. */
static void add_places(struct text *out, const struct overview_cells *cells) {
    struct map by_key = {.arena = out->arena};
    struct place {
        const struct row *row;
        size_t newest, oldest;
    };
    struct {
        LIST_OF(struct place *);
    } places = {0};
    EACH (cell, cells) {
        const char *key = place_key(out->arena, &cell->finding.row);
        struct place *place = map_get(&by_key, key);
        if (!place) {
            map_add(&by_key, key, place = ARENA_NEW(out->arena, struct place));
            *place = (struct place){&cell->finding.row, cell->source, cell->source};
            LIST_PUSH(out->arena, &places, place);
        }
        place->newest = cell->source < place->newest ? cell->source : place->newest;
        place->oldest = cell->source > place->oldest ? cell->source : place->oldest;
    }
    json_key(out, "places");
    json_open(out, '[');
    EACH (place, &places) {
        json_open(out, '[');
        json_text(out, (*place)->row->suite);
        json_text(out, (*place)->row->platform);
        json_count(out, (int64_t)(*place)->newest);
        json_count(out, (int64_t)(*place)->oldest);
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void add_notes(struct text *out, const struct strings *notes) {
    json_key(out, "notes");
    json_open(out, '[');
    for (size_t i = 0; i < notes->count && i < MOST_NOTES; i++)
        json_text(out, text_shorten(out->arena, notes->items[i], LONGEST_REASON));
    if (notes->count > MOST_NOTES)
        json_text(out, arena_printf(out->arena, "And %zu more.", notes->count - MOST_NOTES));
    json_close(out, ']');
}

void overview_write(const struct site_data *data, const struct site_settings *settings) {
    struct overview_cells cells = cells_judge(data, &settings->policy, &settings->waivers);
    struct text out = {.arena = data->arena};
    json_open(&out, '{');
    json_key(&out, "title");
    json_text(&out, settings->title);
    json_key(&out, "repository");
    json_text(&out, settings->repository ? settings->repository : repository_of(data));
    json_key(&out, "threshold");
    json_number(&out, threshold_for(&settings->policy, NULL));
    text_add(&out, settings->policy.metrics.count ? ",\"metricsNamed\":true" : "");
    json_key(&out, "runCount");
    json_count(&out, (int64_t)data->runs.count);
    json_key(&out, "pageCount");
    json_count(&out, write_pages(data, &cells));
    add_totals(&out, &cells);
    add_places(&out, &cells);
    add_notes(&out, &cells.notes);
    text_add(&out, ",\"sources\":[");
    EACH (record, &data->latest) {
        json_open(&out, '[');
        size_t number = survey_run_number(data, &record->run);
        json_count(&out, (int64_t)number);
        json_run(&out, &data->runs.items[number]);
        json_close(&out, ']');
    }
    text_add(&out, "]}");
    site_folder_write(data->site, "index", &out);
}
