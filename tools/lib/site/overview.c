#include "site/views.h"

#include <math.h>
#include <string.h>

#include "judge/cost.h"
#include "site/incident_files.h"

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

/* Cells name their jobs by number, as thousands share one. */
struct job_names {
    struct strings names;
    struct map numbers;
};

static int job_number(struct job_names *jobs, const struct outcome *outcome) {
    struct arena *arena = jobs->numbers.arena;
    const char *name = outcome && outcome->shard ? outcome->shard : "";
    int *number = map_get(&jobs->numbers, name);
    if (!number) {
        number = ARENA_NEW(arena, int);
        *number = (int)jobs->names.count;
        map_add(&jobs->numbers, name, number);
        LIST_PUSH(arena, &jobs->names, name);
    }
    return *number;
}

static void add_cell(struct text *out, const struct site_data *data, const struct overview_cell *cell,
                     struct job_names *jobs) {
    const struct finding *finding = &cell->finding;
    const struct row *row = &finding->row;
    const struct known_row *known = map_get(&data->rows_by_key, row_key(out->arena, row));
    json_t *values = json_pack(
        "[soisoooooi]", known && known->in_nightly ? known->key : "", site_row_json(row), (int)cell->source,
        verdict_names[finding->verdict], json_of_text(row->metric), json_of_rounded(row->value),
        json_of_text(row->unit), json_of_rounded(finding->change),
        json_of_text(sparkline(out->arena, known, row->metric)), job_number(jobs, finding->outcome));
    if (finding->verdict != VERDICT_SAME || finding->reason) {
        const char *reason =
            finding->reason ? text_shorten(out->arena, finding->reason, LONGEST_REASON) : NULL;
        const char *details[] = {reason, finding->incident, finding->before, finding->after};
        for (size_t i = 0; i < COUNT_OF(details); i++)
            json_array_append_new(values, json_of_text(details[i]));
    }
    json_put(out, values);
}

static int write_pages(const struct site_data *data, const struct overview_cells *cells,
                       struct job_names *jobs) {
    int pages = 0;
    for (size_t next = 0; next < cells->count; pages++) {
        struct arena scratch = {0};
        struct text out = {.arena = &scratch};
        text_add(&out, "[");
        do
            add_cell(&out, data, &cells->items[next++], jobs);
        while (next < cells->count &&
               (out.length < PAGE_BYTES ||
                (out.length < PAGE_BYTES * 5 / 4 &&
                 text_equal(cells->items[next].family, cells->items[next - 1].family))));
        text_add(&out, "]");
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

static void set_totals(struct arena *arena, json_t *index, const struct overview_cells *cells) {
    struct map seen_platforms = {.arena = arena}, seen_suites = {.arena = arena};
    json_t *platforms = json_array(), *suites = json_array(), *by_verdict = json_object();
    json_int_t counts[VERDICT_COUNT] = {0};
    EACH (cell, cells) {
        const struct row *row = &cell->finding.row;
        counts[cell->finding.verdict]++;
        if (row->platform && map_add(&seen_platforms, row->platform, row))
            json_array_append_new(platforms, json_of_text(row->platform));
        if (row->suite && map_add(&seen_suites, row->suite, row))
            json_array_append_new(suites, json_of_text(row->suite));
    }
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(by_verdict, verdict_names[verdict], json_integer(counts[verdict]));
    json_object_set_new(index, "platforms", platforms);
    json_object_set_new(index, "suites", suites);
    json_object_set_new(index, "counts", by_verdict);
}

/* Here, as the page may not have loaded any cell of a place that has stopped running. */
static json_t *places_json(struct arena *arena, const struct overview_cells *cells) {
    struct map by_key = {.arena = arena};
    struct place {
        const struct row *row;
        size_t newest, oldest;
    };
    struct {
        LIST_OF(struct place *);
    } places = {0};
    EACH (cell, cells) {
        const char *key = place_key(arena, &cell->finding.row);
        struct place *place = map_get(&by_key, key);
        if (!place) {
            map_add(&by_key, key, place = ARENA_NEW(arena, struct place));
            *place = (struct place){&cell->finding.row, cell->source, cell->source};
            LIST_PUSH(arena, &places, place);
        }
        place->newest = cell->source < place->newest ? cell->source : place->newest;
        place->oldest = cell->source > place->oldest ? cell->source : place->oldest;
    }
    json_t *array = json_array();
    EACH (each, &places) {
        const struct place *place = *each;
        json_array_append_new(array, json_pack("[ooii]", json_of_text(place->row->suite),
                                               json_of_text(place->row->platform), (int)place->newest,
                                               (int)place->oldest));
    }
    return array;
}

static json_t *notes_json(struct arena *arena, const struct strings *notes) {
    json_t *array = json_array();
    for (size_t i = 0; i < notes->count && i < MOST_NOTES; i++)
        json_array_append_new(array, json_of_text(text_shorten(arena, notes->items[i], LONGEST_REASON)));
    if (notes->count > MOST_NOTES)
        json_array_append_new(array, json_sprintf("And %zu more.", notes->count - MOST_NOTES));
    return array;
}

static json_int_t count_pulls(const struct site_data *data) {
    json_int_t count = 0;
    EACH (run, &data->runs)
        count += run->conclusion || run->info->pull_request;
    return count;
}

void overview_write(const struct site_data *data, const struct site_settings *settings) {
    struct overview_cells cells = cells_judge(data, &settings->policy, &settings->waivers);
    const char *repository = settings->repository ? settings->repository : repository_of(data);
    struct job_names jobs = {.numbers.arena = data->arena};
    json_t *index = json_object(), *sources = json_array();
    json_object_set_new(index, "title", json_of_text(settings->title));
    json_object_set_new(index, "repository", json_of_text(repository));
    json_object_set_new(index, "threshold", json_of_number(threshold_for(&settings->policy, NULL, NULL)));
    json_object_set_new(index, "runCount", json_integer((json_int_t)data->runs.count));
    json_object_set_new(index, "pullCount", json_integer(count_pulls(data)));
    json_object_set_new(index, "pageCount", json_integer(write_pages(data, &cells, &jobs)));
    json_object_set_new(index, "jobs", json_of_strings(&jobs.names));
    incident_files_write(data, &cells, index);
    set_totals(data->arena, index, &cells);
    json_object_set_new(index, "places", places_json(data->arena, &cells));
    json_object_set_new(index, "notes", notes_json(data->arena, &cells.notes));
    EACH (record, &data->latest) {
        size_t number = site_run_number(data, &record->run);
        json_array_append_new(sources,
                              json_pack("[io]", (int)number, site_run_json(&data->runs.items[number])));
    }
    json_object_set_new(index, "sources", sources);
    struct text out = {.arena = data->arena};
    json_put(&out, index);
    site_folder_write(data->site, "index", &out);
}
