/* Google Benchmark's JSON. Repetitions, their aggregates and complexity fits all share one array. */
#include <string.h>

#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"
#include "model/impossible_value.h"

struct json_values {
    LIST_OF(json_t *);
};

struct benchmark {
    const char *name;
    struct json_values repetitions;
    json_t *median, *mean;
    json_t *failed, *skipped;
};

struct benchmarks {
    LIST_OF(struct benchmark *);
    struct map by_key;
};

static bool is_document(json_t *document) {
    const json_t *list = json_object_get(document, "benchmarks"), *first = json_array_get(list, 0);
    return json_is_array(list) && (member_exists(document, "context") || member_exists(first, "real_time"));
}

/* NULL for a repetition. Before `run_type` came, only the end of the name told. */
static const char *aggregate_of(struct arena *arena, const json_t *entry, const char **name) {
    static const char *const endings[] = {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"};
    const char *run_type = member_text(entry, "run_type"), *run_name = member_text(entry, "run_name");
    const char *aggregate = member_text(entry, "aggregate_name");
    if (text_equal(run_type, "iteration"))
        return NULL;
    for (size_t i = 0; !(aggregate && run_name) && i < COUNT_OF(endings); i++)
        if (strlen(*name) > strlen(endings[i]) && text_equal(strrchr(*name, '_'), endings[i])) {
            *name = arena_copy_bytes(arena, *name, strlen(*name) - strlen(endings[i]));
            return endings[i] + 1;
        }
    *name = run_name ? run_name : *name;
    return aggregate ? aggregate : run_type;
}

static int gather(struct arena *arena, struct benchmarks *all, json_t *entry, struct error *err) {
    const char *name;
    if (member_name(&name, entry, "name", err))
        return -1;
    const char *run_type = member_text(entry, "run_type");
    if (run_type && !text_equal(run_type, "iteration") && !text_equal(run_type, "aggregate"))
        return fail_input(err, "the run type \"%s\" is unknown", run_type);
    const char *aggregate = aggregate_of(arena, entry, &name);
    if (text_equal(aggregate, "BigO") || text_equal(aggregate, "RMS"))
        return 0;
    /* Two benchmarks may be registered under one name. */
    const char *key =
        arena_printf(arena, "%g %g %s", json_number_value(json_object_get(entry, "family_index")),
                     json_number_value(json_object_get(entry, "per_family_instance_index")), name);
    struct benchmark *benchmark = map_get(&all->by_key, key);
    if (!benchmark) {
        map_add(&all->by_key, key, benchmark = ARENA_NEW(arena, struct benchmark));
        LIST_PUSH(arena, all, benchmark);
        benchmark->name = name;
    }
    if (json_is_true(json_object_get(entry, "error_occurred")))
        benchmark->failed = entry;
    else if (json_is_true(json_object_get(entry, "skipped")))
        benchmark->skipped = entry;
    else if (!aggregate)
        LIST_PUSH(arena, &benchmark->repetitions, entry);
    else if (text_equal(aggregate, "median"))
        benchmark->median = entry;
    else if (text_equal(aggregate, "mean"))
        benchmark->mean = entry;
    return 0;
}

static const char *time_unit(const json_t *entry) {
    return member_text(entry, "time_unit") ? member_text(entry, "time_unit") : "ns";
}

/* Leaves the value unknown unless every entry has one. */
static int measure(struct arena *arena, struct row *row, const struct json_values *entries, const char *key,
                   struct error *err) {
    struct samples samples = {0};
    EACH (entry, entries) {
        struct number number;
        if (member_number(&number, *entry, key, err))
            return -1;
        if (!number.known)
            return 0;
        if (unit_seconds(time_unit(*entry)) <= 0)
            return fail_input(err, "the time unit \"%s\" is unknown", time_unit(*entry));
        LIST_PUSH(arena, &samples, unit_convert(number.value, time_unit(*entry), row->unit));
    }
    row_take_samples(row, &samples);
    return 0;
}

static bool is_further_metric(const char *key, const json_t *value) {
    static const char *const others[] = {
        "real_time", "iterations",   "repetitions",      "threads",
        "",          "family_index", "repetition_index", "per_family_instance_index"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_equal(key, others[i]))
            return false;
    return json_is_number(value) || text_equal(key, "cpu_time") || text_equal(key, "bytes_per_second") ||
           text_equal(key, "items_per_second");
}

static int add_further_metrics(struct reading *reading, const char *name, const struct json_values *entries,
                               struct error *err) {
    const char *key;
    json_t *value;
    json_object_foreach (entries->items[0], key, value) {
        if (!is_further_metric(key, value))
            continue;
        struct row row = {.name = name, .metric = text_equal(key, "time") ? "time_counter" : key};
        row.unit = text_equal(key, "cpu_time")           ? time_unit(entries->items[0])
                   : text_equal(key, "bytes_per_second") ? "B/s"
                   : text_equal(key, "items_per_second") ? "items/s"
                                                         : "";
        if (measure(reading->arena, &row, entries, key, err) ||
            (row.value.known && reading_add(reading, &row, err)))
            return -1;
    }
    return 0;
}

static int add_benchmark(struct reading *reading, const struct benchmark *benchmark, struct error *err) {
    struct row row = {.name = benchmark->name};
    json_t *aggregate = benchmark->median ? benchmark->median : benchmark->mean;
    struct json_values entries = benchmark->repetitions;
    if (!entries.count && aggregate)
        entries = (struct json_values){&aggregate, 1, 1};
    if (benchmark->failed)
        return reading_add_unmeasured(reading, &row, STATUS_FAILED,
                                      member_text(benchmark->failed, "error_message"), err);
    if (benchmark->skipped && !entries.count)
        return reading_add_unmeasured(reading, &row, STATUS_SKIPPED,
                                      member_text(benchmark->skipped, "skip_message"), err);
    if (!entries.count) {
        reading_warn(
            reading,
            "%s is left out, as it has no repetition, and no aggregate that is named a median or a mean",
            benchmark->name);
        return 0;
    }
    if (!member_exists(entries.items[0], "real_time"))
        return fail_input(err, "\"real_time\" is missing");
    row.unit = time_unit(entries.items[0]);
    if (measure(reading->arena, &row, &entries, "real_time", err))
        return -1;
    if (!row.value.known)
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, "its time is not a number", err);
    row.metric = "time";
    if (row_fail_if_impossible(reading->arena, &row)) /* then its counters mean nothing either */
        return reading_add(reading, &row, err);
    return reading_add(reading, &row, err) ? -1 : add_further_metrics(reading, row.name, &entries, err);
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    struct benchmarks all = {.by_key.arena = reading->arena};
    json_t *list;
    reading_set_date(reading, member_text(json_object_get(document, "context"), "date"));
    if (member_array(&list, document, "benchmarks", err))
        return -1;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (gather(reading->arena, &all, json_array_get(list, i), err))
            return fail_within(err, "benchmark %zu", i + 1);
    EACH (benchmark, &all)
        if (add_benchmark(reading, *benchmark, err))
            return fail_within(err, "%s", (*benchmark)->name);
    return 0;
}

/* Counters follow this key, and the library's own numbers come before it. */
#define LAST_OWN_KEY "\"time_unit\":"

/* The length of the key without its closing quote, or 0. */
static size_t own_key_length(const char *at) {
    static const char *const keys[] = {
        "\"threads\":", "\"iterations\":", "\"repetitions\":", "\"real_time\":", "\"cpu_time\":"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_starts_with(at, keys[i]))
            return strlen(keys[i]) - strlen("\":");
    return 0;
}

/* The end of the number in `"rms": 2%`, or NULL. */
static const char *bare_percent(const char *at) {
    if (!text_starts_with(at, "\"rms\":"))
        return NULL;
    at += strlen("\"rms\":");
    at += strspn(at, " 0123456789.");
    return *at == '%' ? at : NULL;
}

struct text google_mended(struct reading *reading, const char *json) {
    struct text mended = {.arena = reading->arena};
    const char *copied = json;
    bool in_counters = false;
    for (const char *at = json; (at = strpbrk(at, "\"}")); at++) {
        in_counters = *at != '}' && (in_counters || text_starts_with(at, LAST_OWN_KEY));
        size_t length = in_counters ? own_key_length(at) : 0;
        const char *percent = bare_percent(at);
        if (length) {
            text_add_bytes(&mended, copied, (size_t)(at - copied) + length);
            text_add(&mended, "_counter");
            copied = at + length;
        } else if (percent) {
            reading_warn(reading, "an \"rms\" with a percent sign is not JSON, and is passed over");
            text_add_bytes(&mended, copied, (size_t)(percent - copied));
            copied = percent + 1;
        }
    }
    if (mended.length)
        text_add(&mended, copied);
    return mended;
}

const struct reader google_benchmark_reader = {.name = "google-benchmark",
                                               .file_endings = ".json",
                                               .is_document = is_document,
                                               .read_document = read_document};
