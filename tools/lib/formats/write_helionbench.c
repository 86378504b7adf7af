/* helionbench.json as Helion's dashboard builder needs it: all of a row's shapes in one record, numbers only,
 * a speed-up record for every row, and zeros for what was not measured. */
#include <math.h>
#include <stdio.h>

#include "formats/helion_metrics.h"
#include "formats/reading.h"
#include "formats/row_grid.h"
#include "formats/writers.h"

struct helion_part {
    const char *name;
    struct pairs extra_info;
    struct numbers values;
};

struct helion_record {
    struct helion_part benchmark, model, metric;
    struct strings shapes;
};

#define RECORD helion_part
static const struct field part_fields[] = {
    FIELD("name", TEXT, ALWAYS, name),
    FIELD("extra_info", PAIRS, OPTIONAL, extra_info),
    FIELD("benchmark_values", NUMBERS, OPTIONAL, values),
};
static const struct schema part_schema = SCHEMA(part_fields);
#undef RECORD

#define RECORD helion_record
static const struct field record_fields[] = {
    FIELD_OF("benchmark", OBJECT, ALWAYS, benchmark, &part_schema),
    FIELD_OF("model", OBJECT, ALWAYS, model, &part_schema),
    FIELD_OF("metric", OBJECT, ALWAYS, metric, &part_schema),
    FIELD("shape", STRINGS, ALWAYS, shapes),
};
static const struct schema record_schema = SCHEMA(record_fields);

struct export {
    struct writing *writing;
    struct row_grid baseline;
    const char *device;
    struct helion_part benchmark; /* of the row that is being written */
    size_t records, unknown_speedups;
};

static bool ran(const struct grid_point *point) {
    return point->status == STATUS_OK || point->status == STATUS_INCORRECT;
}

static double value_in(const struct row *line, const char *unit) {
    double value = line && line->value.known ? unit_convert(line->value.value, line->unit, unit) : 0;
    return isfinite(value) ? value : 0;
}

/* The `time`, or else the first time that is not one of Helion's other metrics. */
static const struct row *latency_of(const struct grid_point *point) {
    const struct row *found = NULL;
    EACH (item, point) {
        const struct row *line = *item;
        if (!line->value.known || unit_seconds(line->unit) <= 0)
            continue;
        if (text_equal(line->metric, helion_metrics[HELION_LATENCY].ours))
            return line;
        bool other = text_equal(line->metric, helion_metrics[HELION_COMPILE_TIME].ours) ||
                     text_ends_with(line->metric, "_latency_ms");
        found = found || other ? found : line;
    }
    return found;
}

/* 0 if the two cannot be compared. */
static double ratio_to(const struct grid_point *base, const struct grid_point *point) {
    const struct row *head = latency_of(point) ? latency_of(point) : point->items[0];
    const struct row *old = base && base->status == STATUS_OK ? grid_point_metric(base, head->metric) : NULL;
    if (!old || !old->value.known || !head->value.known || !head->better ||
        unit_factor(old->unit, head->unit) == 0)
        return 0;
    double ratio = value_in(old, head->unit) / head->value.value;
    ratio = head->better == BETTER_LOWER ? ratio : 1 / ratio;
    return isfinite(ratio) && ratio > 0 ? ratio : 0;
}

/* Helion writes zero where its baseline did not run, and its dashboard leaves zeros out of every mean. */
static double speedup_of(struct export *export, const struct grid_point *point) {
    const struct row *own = grid_point_metric(point, helion_metrics[HELION_SPEEDUP].ours);
    if (own && own->value.value > 0)
        return own->value.value;
    double ratio = ratio_to(row_grid_point(&export->baseline, point->items[0]), point);
    export->unknown_speedups += ratio <= 0 && !own;
    return ratio;
}

static double accuracy_of(const struct grid_point *point) {
    const struct row *own = grid_point_metric(point, helion_metrics[HELION_ACCURACY].ours);
    if (point->status == STATUS_OK)
        return 1;
    return own && own->value.value < 1 ? own->value.value : 0;
}

static double value_of(struct export *export, const struct grid_point *point,
                       const struct helion_metric *metric) {
    if (text_equal(metric->theirs, helion_metrics[HELION_LATENCY].theirs))
        return ran(point) ? value_in(latency_of(point), metric->unit) : 0;
    if (text_equal(metric->theirs, helion_metrics[HELION_SPEEDUP].theirs))
        return ran(point) ? speedup_of(export, point) : 0;
    if (text_equal(metric->theirs, helion_metrics[HELION_ACCURACY].theirs))
        return ran(point) ? accuracy_of(point) : 0;
    return value_in(grid_point_metric(point, metric->ours), metric->unit);
}

static const char *shape_of(struct arena *arena, const struct pairs *params) {
    const char *shape = pairs_get(params, "shape");
    if (shape && params->count == (pairs_get(params, REPEAT_PARAM) ? 2 : 1))
        return shape;
    return params->count ? pairs_text(arena, params) : "default";
}

static void write_record(struct export *export, const struct grid_row *row, struct helion_metric metric) {
    struct arena arena = {0};
    struct helion_record record = {
        .benchmark = export->benchmark, .model.name = row->name, .metric.name = metric.theirs};
    struct numbers *values = &record.metric.values;
    values->items = ARENA_ARRAY(&arena, double, row->count);
    EACH (point, row) {
        if ((*point)->status == STATUS_SKIPPED)
            continue;
        LIST_PUSH(&arena, &record.shapes, shape_of(&arena, &(*point)->items[0]->params));
        values->items[values->count++] = value_of(export, *point, &metric);
    }
    struct text json = {.arena = &arena};
    codec_write(&json, NULL, &record_schema, &record, ONE_LINE);
    if (values->count)
        fprintf(export->writing->out, "%s\n%.*s", export->records++ ? "," : "", (int)json.length - 1,
                json.bytes);
    arena_free(&arena);
}

static void write_row(struct export *export, const struct grid_row *row) {
    struct map written = {.arena = export->writing->arena};
    /* A row that is measured as a rate gets no latencies: a zero would say that a sound shape did not run. */
    bool has_latency = false, any_ran = false;
    EACH (point, row) {
        has_latency |= latency_of(*point) != NULL;
        any_ran |= ran(*point);
    }
    for (int i = 0; i < HELION_COMPILE_TIME; i++) {
        map_add(&written, helion_metrics[i].ours, "");
        map_add(&written, helion_metrics[i].theirs, "");
        if (i != HELION_LATENCY || has_latency || !any_ran)
            write_record(export, row, helion_metrics[i]);
    }
    EACH (point, row)
        EACH (line, *point) {
            const char *name = (*line)->metric;
            const struct helion_metric *compiling = &helion_metrics[HELION_COMPILE_TIME];
            if (name && map_add(&written, name, ""))
                write_record(export, row,
                             text_equal(name, compiling->ours) ? *compiling : helion_metric_named(name));
        }
}

static void warn(struct writing *writing, const char *warning) {
    LIST_PUSH(writing->arena, &writing->warnings, warning);
}

/* Returns the line that has the row's labels: one that has any, or else one that was measured. A row that
 * left no result has none of its own, and gets NULL. */
static const struct row *labelled_line(const struct grid_row *row) {
    const struct row *measured = NULL;
    EACH (point, row)
        EACH (line, *point) {
            if (pairs_or_none((*line)->export_labels)->count)
                return *line;
            if (!measured && (*line)->value.known)
                measured = *line;
        }
    return measured;
}

static const struct row *first_labelled_line(const struct row_grid *grid) {
    static const struct row unlabelled;
    EACH (row, grid)
        if (labelled_line(*row))
            return labelled_line(*row);
    return &unlabelled;
}

static struct helion_part benchmark_of(const struct export *export, const struct row *line) {
    struct arena *arena = export->writing->arena;
    struct benchmark_labels labels = writing_labels(arena, export->writing, line);
    struct helion_part benchmark = {.name = labels.title ? labels.title : "Helion Benchmark"};
    pairs_set(arena, &benchmark.extra_info, "device", export->device ? export->device : "unknown");
    pairs_set_all(arena, &benchmark.extra_info, &labels.extra_info);
    return benchmark;
}

/* Returns the label by which the dashboard would treat the two differently, or NULL. */
static const char *differing_label(const struct helion_part *a, const struct helion_part *b) {
    static const char *const keys[] = {"baseline_label", "backend"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!text_equal(pairs_get(&a->extra_info, keys[i]), pairs_get(&b->extra_info, keys[i])))
            return keys[i];
    return NULL;
}

#define MIXED_LABELS                                                                                         \
    "%s and %s differ in \"%s\", but Helion's dashboard gives a whole file its first record's"

/* Suites are separate artifacts there, so they must not be merged. What was one file already may stay one. */
static int check_labels(const struct export *export, const struct row_grid *grid, const struct row *first,
                        struct error *err) {
    struct helion_part leading = benchmark_of(export, first);
    const char *warning = NULL;
    EACH (row, grid) {
        const struct row *line = labelled_line(*row);
        struct helion_part own = line ? benchmark_of(export, line) : leading;
        const char *key = differing_label(&leading, &own);
        if (!line || !key)
            continue;
        if (!text_equal(line->suite, first->suite))
            return fail_input(err, MIXED_LABELS "; export each suite by itself, with --suite", first->name,
                              line->name, key);
        warning = arena_printf(export->writing->arena, MIXED_LABELS "; export them apart", first->name,
                               line->name, key);
    }
    if (warning)
        warn(export->writing, warning);
    return 0;
}

static int write_records(struct writing *writing, struct error *err) {
    struct arena *arena = writing->arena;
    struct export export = {.writing = writing};
    struct row_grid grid;
    if (row_grid_make(arena, &grid, writing->rows, err))
        return fail_within(err, "helionbench");
    if (row_grid_make(arena, &export.baseline, writing->baseline, err))
        return fail_within(err, "--baseline");
    export.device = grid.device;
    const struct row *first = first_labelled_line(&grid);
    if (check_labels(&export, &grid, first, err))
        return fail_within(err, "helionbench");
    fputs("[", writing->out);
    EACH (row, &grid) {
        const struct row *own = labelled_line(*row);
        export.benchmark = benchmark_of(&export, own ? own : first);
        write_row(&export, *row);
    }
    fputs("\n]\n", writing->out);
    if (!grid.device && !pairs_get(&writing->extra_info, "device"))
        warn(writing, "the rows name no device; give --extra-info device=NAME");
    if (export.unknown_speedups)
        warn(writing,
             arena_printf(arena,
                          "the speed-up is 0, which Helion reads as unknown, for %zu shape%s with no "
                          "\"speedup\" metric %s",
                          export.unknown_speedups, plural(export.unknown_speedups),
                          writing->baseline->count ? "and no match in --baseline" : "and no --baseline"));
    return 0;
}

const struct writer helionbench_writer = {.name = "helionbench",
                                          .holds_one_run = true,
                                          .takes_title = true,
                                          .takes_baseline = true,
                                          .write = write_records};
