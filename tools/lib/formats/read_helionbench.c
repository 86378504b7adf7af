/* helionbench.json: a record for each row and metric, with a value for each shape and zeros for failures. */
#include "formats/document.h"
#include "formats/helion_metrics.h"
#include "formats/readers.h"
#include "formats/reading.h"

struct measurement {
    struct helion_metric metric;
    struct number value;
};

/* One row at one shape. */
struct helion_point {
    struct row row;
    LIST_OF(struct measurement *);
    struct map by_name;
};

struct points {
    LIST_OF(struct helion_point *);
    struct map by_key;
};

static bool is_document(json_t *document) {
    const json_t *first = json_array_get(document, 0);
    return member_exists(json_object_get(first, "metric"), "benchmark_values") &&
           member_exists(first, "shape");
}

static struct helion_point *point_for(struct arena *arena, struct points *points, const struct row *row) {
    const char *key = arena_printf(arena, "%s%s", row_key(arena, row), row->device ? row->device : "");
    struct helion_point *point = map_get(&points->by_key, key);
    if (!point) {
        map_add(&points->by_key, key, point = ARENA_NEW(arena, struct helion_point));
        LIST_PUSH(arena, points, point);
        *point = (struct helion_point){.row = *row, .by_name.arena = arena};
    }
    return point;
}

/* Helion's scripts append to the file, and its dashboard believes the last record. */
static void set_value(struct reading *reading, struct helion_point *point, const char *metric,
                      struct number value) {
    struct measurement *measurement = map_get(&point->by_name, metric);
    if (measurement) {
        reading_warn(reading, "%s has %s in more than one record; the last counts",
                     label_with_params(reading->arena, point->row.name, &point->row.params), metric);
    } else {
        map_add(&point->by_name, metric, measurement = ARENA_NEW(reading->arena, struct measurement));
        LIST_PUSH(reading->arena, point, measurement);
    }
    *measurement = (struct measurement){helion_metric_named(metric), value};
}

/* TritonBench may give different inputs one label. */
static struct pairs params_of_shape(struct arena *arena, struct map *counts, const char *shape) {
    struct pairs params = {0};
    map_add(counts, shape, ARENA_NEW(arena, size_t));
    size_t *count = map_get(counts, shape);
    pairs_set(arena, &params, "shape", shape);
    if (++*count > 1)
        pairs_set(arena, &params, REPEAT_PARAM, arena_printf(arena, "%zu", *count));
    return params;
}

/* Helion's dashboard files a row by its backend, and counts it as a win only if it has no baseline_label. */
static const struct pairs *labels_of(struct arena *arena, const json_t *benchmark) {
    const json_t *info = json_object_get(benchmark, "extra_info");
    const struct pair found[] = {{TITLE_LABEL, member_text(benchmark, "name")},
                                 {"backend", member_text(info, "backend")},
                                 {"baseline_label", member_text(info, "baseline_label")}};
    struct pairs *labels = ARENA_NEW(arena, struct pairs);
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (found[i].value && *found[i].value)
            pairs_set(arena, labels, found[i].key, found[i].value);
    return labels;
}

static int gather(struct reading *reading, struct points *points, const json_t *record, struct error *err) {
    const json_t *metric = json_object_get(record, "metric");
    const json_t *benchmark = json_object_get(record, "benchmark");
    struct row row = {.device = member_text(json_object_get(benchmark, "extra_info"), "device"),
                      .export_labels = labels_of(reading->arena, benchmark)};
    struct map counts = {.arena = reading->arena};
    const char *metric_name;
    json_t *values, *shapes;
    if (member_name(&row.name, json_object_get(record, "model"), "name", err))
        return fail_within(err, "\"model\"");
    if (member_name(&metric_name, metric, "name", err) ||
        member_array(&values, metric, "benchmark_values", err))
        return fail_within(err, "\"metric\"");
    if (member_array(&shapes, record, "shape", err))
        return -1;
    if (json_array_size(values) != json_array_size(shapes))
        return fail_input(err, "%s of %s has %zu values for %zu shapes", metric_name, row.name,
                          json_array_size(values), json_array_size(shapes));
    for (size_t i = 0; i < json_array_size(values); i++) {
        struct number value;
        if (value_number(&value, json_array_get(values, i), err))
            return fail_within(err, "value %zu", i + 1);
        row.params =
            params_of_shape(reading->arena, &counts, value_label(reading->arena, json_array_get(shapes, i)));
        if (reading_count(reading, &row, err))
            return -1;
        set_value(reading, point_for(reading->arena, points, &row), metric_name, value);
    }
    return 0;
}

static const struct measurement *own(const struct helion_point *point, int metric) {
    return map_get(&point->by_name, helion_metrics[metric].theirs);
}

/* A speed-up of zero beside a right answer only says that there was nothing to compare with. */
static void judge(struct helion_point *point) {
    const struct measurement *accuracy = own(point, HELION_ACCURACY), *latency = own(point, HELION_LATENCY),
                             *speedup = own(point, HELION_SPEEDUP);
    bool wrong = accuracy && accuracy->value.value < 1, right = accuracy && !wrong;
    bool ran = !wrong;
    if (latency)
        ran = latency->value.value > 0;
    else if (speedup)
        ran = speedup->value.value > 0 || right;
    if (!ran) {
        point->row.status = STATUS_FAILED;
        point->row.reason = "the shape did not run";
    } else if (wrong) {
        point->row.status = STATUS_INCORRECT;
        point->row.reason = "it failed the accuracy check";
    }
}

static int add_measurement(struct reading *reading, const struct helion_point *point,
                           const struct measurement *measurement, struct error *err) {
    struct row row = point->row;
    row.metric = measurement->metric.ours;
    row.unit = measurement->metric.unit;
    row.better = measurement->metric.better;
    row.value = measurement->value;
    /* Only times and speed-ups have a unit. Zero there means that a competitor or the baseline did not run.
     */
    if (row.value.known && (row.value.value > 0 || (!*row.unit && row.status != STATUS_FAILED)))
        return reading_add(reading, &row, err);
    if (row.status == STATUS_FAILED)
        return reading_add_unmeasured(reading, &row, row.status, row.reason, err);
    return reading_add_unmeasured(reading, &row, STATUS_SKIPPED, "it was not measured", err);
}

static int add_point(struct reading *reading, struct helion_point *point, struct error *err) {
    judge(point);
    for (int metric = 0; metric < HELION_METRICS; metric++)
        if (own(point, metric) && add_measurement(reading, point, own(point, metric), err))
            return -1;
    EACH (other, point)
        if (text_equal((*other)->metric.ours, (*other)->metric.theirs) &&
            add_measurement(reading, point, *other, err))
            return -1;
    return 0;
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    struct points points = {.by_key.arena = reading->arena};
    if (!json_is_array(document))
        return fail_input(err, "must be an array of records");
    for (size_t i = 0; i < json_array_size(document); i++)
        if (gather(reading, &points, json_array_get(document, i), err))
            return fail_within(err, "record %zu", i + 1);
    EACH (point, &points)
        if (add_point(reading, *point, err))
            return -1;
    return 0;
}

const struct reader helionbench_reader = {.name = "helionbench",
                                          .file_endings = ".json",
                                          .names_are_ours = true,
                                          .is_document = is_document,
                                          .read_document = read_document};
