/* nvbench's JSON: a state for each device and axis point, whose numbers are strings in tagged summaries. */
#include <math.h>
#include <string.h>

#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

/* nvbench catches a benchmark's exception, and files the state as skipped with this reason. */
#define ERROR_REASON "Unexpected error"

static const struct timing {
    const char *metric, *tag, *count_tag;
} timings[] = {
    {"time", "nv/cold/time/gpu", "nv/cold/sample_size"},
    {"time", "nv/cpu_only/time/cpu", "nv/cpu_only/sample_size"},
    {"batch_time", "nv/batch/time/gpu", "nv/batch/sample_size"},
    {"cpu_time", "nv/cold/time/cpu", "nv/cold/sample_size"},
};

static const struct {
    const char *metric, *tag, *unit;
} rates[] = {
    {"throughput", "nv/cold/bw/item_rate", "items/s"},
    {"throughput", "nv/cpu_only/bw/item_rate", "items/s"},
    {"bandwidth", "nv/cold/bw/global/bytes_per_second", "B/s"},
    {"bandwidth", "nv/cpu_only/bw/global/bytes_per_second", "B/s"},
};

static bool is_document(json_t *document) {
    const json_t *list = json_object_get(document, "benchmarks");
    return member_exists(json_array_get(list, 0), "states") || (list && member_exists(document, "devices"));
}

static const json_t *item_with(const json_t *array, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (text_equal(member_text(json_array_get(array, i), key), text))
            return json_array_get(array, i);
    return NULL;
}

static int summary(struct number *number, const json_t *state, const char *tag, struct error *err) {
    const json_t *found = item_with(json_object_get(state, "summaries"), "tag", tag);
    const json_t *value = item_with(json_object_get(found, "data"), "name", "value");
    return member_number(number, value, "value", err) ? fail_within(err, "%s", tag) : 0;
}

static int measure(struct arena *arena, struct row *row, const json_t *state, const struct timing *timing,
                   struct error *err) {
    struct number mean, count;
    if (summary(&row->value, state, arena_printf(arena, "%s/median", timing->tag), err) ||
        summary(&row->q1, state, arena_printf(arena, "%s/q1", timing->tag), err) ||
        summary(&row->q3, state, arena_printf(arena, "%s/q3", timing->tag), err) ||
        summary(&mean, state, arena_printf(arena, "%s/mean", timing->tag), err) ||
        summary(&count, state, timing->count_tag, err))
        return -1;
    row->value = row->value.known ? row->value : mean;
    row->metric = timing->metric;
    row->unit = "s";
    if (row->q1.known && row->q3.known)
        row->sample_count = (int)fmin(fmax(count.value, 0), 1e9);
    else
        row->q1 = row->q3 = (struct number){0};
    return 0;
}

/* The same card may have another index tomorrow, so the devices that a file uses are counted from 0. */
struct devices {
    struct map names, ordinals; /* by index */
};

static int place(struct arena *arena, struct row *row, const json_t *state, const struct devices *devices,
                 struct error *err) {
    const json_t *axes = json_object_get(state, "axis_values"), *id = json_object_get(state, "device");
    if (axes && !json_is_null(axes) && !json_is_array(axes))
        return fail_input(err, "\"axis_values\" must be an array; files from before 2022 are not read");
    if (json_array_size(axes) > MOST_NAMED_VALUES)
        return fail_input(err, "has more than %d axes", MOST_NAMED_VALUES);
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const json_t *axis = json_array_get(axes, i);
        struct number real = {0};
        const char *name;
        if (member_name(&name, axis, "name", err) ||
            (text_equal(member_text(axis, "type"), "float64") && member_number(&real, axis, "value", err)))
            return fail_within(err, "axis %zu", i + 1);
        pairs_set(arena, &row->params, name,
                  real.known ? number_label(arena, real.value)
                             : value_label(arena, json_object_get(axis, "value")));
    }
    if (id && !json_is_null(id)) {
        const char *label = value_label(arena, id);
        pairs_set(arena, &row->params, pairs_get(&row->params, "device") ? "device_id" : "device",
                  map_get(&devices->ordinals, label));
        row->device = map_get(&devices->names, label);
    }
    return 0;
}

static int by_index(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static struct devices find_devices(struct arena *arena, const json_t *document) {
    const json_t *listed = json_object_get(document, "devices"),
                 *list = json_object_get(document, "benchmarks");
    struct devices devices = {{.arena = arena}, {.arena = arena}};
    struct map seen = {.arena = arena};
    struct strings used = {0};
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *device = json_array_get(listed, i);
        map_add(&devices.names, value_label(arena, json_object_get(device, "id")),
                member_text(device, "name"));
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *states = json_object_get(json_array_get(list, i), "states");
        for (size_t j = 0; j < json_array_size(states); j++) {
            const char *index = value_label(arena, json_object_get(json_array_get(states, j), "device"));
            if (map_add(&seen, index, index))
                LIST_PUSH(arena, &used, index);
        }
    }
    LIST_SORT(&used, by_index);
    for (size_t i = 0; i < used.count; i++)
        map_add(&devices.ordinals, used.items[i], arena_printf(arena, "%zu", i));
    return devices;
}

static int add_state(struct reading *reading, const struct row *row, const json_t *state, struct error *err) {
    if (json_is_true(json_object_get(state, "is_skipped"))) {
        const char *reason = member_text(state, "skip_reason");
        bool failed = reason && text_starts_with(reason, ERROR_REASON);
        return reading_add_unmeasured(reading, row, failed ? STATUS_FAILED : STATUS_SKIPPED, reason, err);
    }
    bool timed = false;
    for (size_t i = 0; i < COUNT_OF(timings); i++) {
        struct row line = *row;
        if (measure(reading->arena, &line, state, &timings[i], err) ||
            (line.value.known && reading_add(reading, &line, err)))
            return -1;
        timed |= line.value.known;
    }
    if (!timed)
        return reading_add_unmeasured(reading, row, STATUS_FAILED, "nvbench recorded no time for it", err);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct number rate;
        if (summary(&rate, state, rates[i].tag, err) ||
            (rate.known && reading_add_metric(reading, row, rates[i].metric, rate.value, rates[i].unit, err)))
            return -1;
    }
    return 0;
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    const struct devices devices = find_devices(reading->arena, document);
    json_t *list, *states;
    if (member_array(&list, document, "benchmarks", err))
        return -1;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name;
        if (json_is_object(json_object_get(json_array_get(list, i), "states")))
            return fail_input(err,
                              "is from an nvbench of before 2022, whose layout is not read; run a newer one");
        if (member_name(&name, json_array_get(list, i), "name", err) ||
            member_array(&states, json_array_get(list, i), "states", err))
            return fail_within(err, "benchmark %zu", i + 1);
        for (size_t j = 0; j < json_array_size(states); j++) {
            const json_t *state = json_array_get(states, j);
            struct row row = {.name = name};
            if (place(reading->arena, &row, state, &devices, err) || add_state(reading, &row, state, err))
                return fail_within(err, "%s: state %zu", name, j + 1);
        }
    }
    return 0;
}

const struct reader nvbench_reader = {
    .name = "nvbench", .file_endings = ".json", .is_document = is_document, .read_document = read_document};
