/* github-action-benchmark: its custom JSON, and the history in its data.js. Of a commit only the id is kept.
 */
#include <string.h>

#include "base/clock.h"
#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

#define EARLIEST_DATE 1e11 /* 1973; anything less is in seconds */

/* One run of one suite. Custom JSON has no suite and no tool. */
struct suite_entry {
    const char *suite, *tool;
    const json_t *benches;
};

struct bench_series {
    struct row row;
    struct samples samples;
    bool unusable;
};

struct bench_series_list {
    LIST_OF(struct bench_series *);
    struct map by_key;
    struct map names; /* of all the entry's benches */
};

static bool is_document(json_t *document) {
    const json_t *first = json_array_get(document, 0);
    return json_is_object(json_object_get(document, "entries")) ||
           (member_exists(first, "name") && member_exists(first, "value"));
}

static bool is_google_benchmark(const struct suite_entry *entry) {
    return text_equal(entry->tool, "googlecpp");
}

/* A value with no unit at all is often a setting. */
static enum direction direction_of_tool(const struct suite_entry *entry, const char *unit) {
    if (!entry->tool || !*unit)
        return BETTER_UNKNOWN;
    bool bigger = text_equal(entry->tool, "customBiggerIsBetter") || text_equal(entry->tool, "benchmarkjs") ||
                  text_equal(entry->tool, "pytest");
    return bigger ? BETTER_HIGHER : BETTER_LOWER;
}

/* The tool has one direction for a whole suite, and real suites mix times with rates. */
static enum direction direction_of(const struct suite_entry *entry, const char *unit) {
    enum direction of_tool = direction_of_tool(entry, unit);
    return of_tool && !unit_is_time_or_rate(unit) ? of_tool : unit_direction(unit);
}

static void warn_about_direction(struct reading *reading, const struct suite_entry *entry,
                                 const struct row *row) {
    enum direction of_tool = direction_of_tool(entry, row->unit), of_unit = unit_direction(row->unit);
    if (!*row->unit || reading->options->better)
        return;
    if (!row->better)
        reading_warn(
            reading,
            "nothing says whether more or less is better in \"%s\"; give --better %s=lower or %s=higher",
            row->unit, row->metric, row->metric);
    else if (of_tool && of_unit && of_tool != of_unit)
        reading_warn(
            reading,
            "%s is taken to be better in \"%s\", on which the unit and %s disagree; --better decides",
            direction_names[row->better], row->unit, entry->tool);
}

static bool has_name(struct arena *arena, const struct bench_series_list *list, const char *stem,
                     const char *ending) {
    return map_get(&list->names, arena_printf(arena, "%s%s", stem, ending)) != NULL;
}

/* The action keeps Google Benchmark's aggregates as if they were benchmarks. Returns false for one that adds
 * nothing, and takes the ending off a median that stands for repetitions which were not reported. */
static bool resolve_aggregate(struct arena *arena, const struct bench_series_list *list, const char **name) {
    const char *ending = strrchr(*name, '_');
    if (!ending || ending == *name)
        return true;
    /* Aggregates come as a set, so BM_reduce_mean or BM_norm_RMS alone is a benchmark. */
    const char *stem = arena_copy_bytes(arena, *name, (size_t)(ending - *name));
    if (text_equal(ending, "_BigO") || text_equal(ending, "_RMS"))
        return !has_name(arena, list, stem, "_BigO");
    if (!has_name(arena, list, stem, "_mean") || !has_name(arena, list, stem, "_stddev"))
        return true;
    if (!text_equal(ending, "_median"))
        return !text_equal(ending, "_mean") && !text_equal(ending, "_stddev") && !text_equal(ending, "_cv");
    *name = stem;
    return !map_get(&list->by_key, stem);
}

static int gather(struct arena *arena, struct bench_series_list *list, const struct suite_entry *entry,
                  const json_t *bench, struct error *err) {
    struct row row = {.suite = entry->suite,
                      .unit = member_text(bench, "unit") ? member_text(bench, "unit") : ""};
    struct number value;
    if (member_name(&row.name, bench, "name", err) || member_number(&value, bench, "value", err))
        return -1;
    if (is_google_benchmark(entry)) {
        if (!resolve_aggregate(arena, list, &row.name))
            return 0;
        row.unit =
            arena_copy_bytes(arena, row.unit, strcspn(row.unit, "/")); /* "ns/iter", as our reader has it */
        value.known &= value.value > 0;         /* a repetition with an error was kept as a time of zero */
    } else if (text_equal(entry->tool, "go")) { /* the action left the line's other metrics in the unit */
        row.unit = arena_copy_bytes(arena, row.unit, strcspn(row.unit, "\t"));
    } else if (!entry->tool && !member_exists(bench, "value")) {
        return fail_input(err, "\"value\" is missing");
    }
    row.metric = unit_metric(row.unit);
    row.better = direction_of(entry, row.unit);
    /* These two tools print a line for each repetition. */
    bool repeats = is_google_benchmark(entry) || text_equal(entry->tool, "go");
    struct bench_series *series = repeats ? map_get(&list->by_key, row.name) : NULL;
    if (!series || !text_equal(series->row.unit, row.unit)) {
        series = ARENA_NEW(arena, struct bench_series);
        series->row = row;
        map_add(&list->by_key, row.name, series);
        LIST_PUSH(arena, list, series);
    }
    series->unusable |= !value.known;
    LIST_PUSH(arena, &series->samples, value.value);
    return 0;
}

static int add_entry(struct reading *reading, const struct suite_entry *entry, struct error *err) {
    struct arena scratch = {0};
    struct bench_series_list list = {.by_key.arena = &scratch, .names.arena = &scratch};
    int result = 0;
    for (size_t i = 0; i < json_array_size(entry->benches); i++) {
        const char *name = member_text(json_array_get(entry->benches, i), "name");
        if (name)
            map_add(&list.names, name, name);
    }
    for (size_t i = 0; result == 0 && i < json_array_size(entry->benches); i++)
        if (gather(&scratch, &list, entry, json_array_get(entry->benches, i), err))
            result = fail_within(err, "benchmark %zu", i + 1);
    for (size_t i = 0; result == 0 && i < list.count; i++) {
        struct bench_series *series = list.items[i];
        warn_about_direction(reading, entry, &series->row);
        row_take_samples(&series->row, &series->samples);
        result = series->unusable ? reading_add_unmeasured(reading, &series->row, STATUS_FAILED,
                                                           "no value was recorded", err)
                                  : reading_add(reading, &series->row, err);
    }
    arena_free(&scratch);
    return result;
}

static int add_run(struct reading *reading, const char *suite, const json_t *run, struct error *err) {
    struct number date;
    json_t *benches;
    if (member_number(&date, run, "date", err) || member_array(&benches, run, "benches", err))
        return -1;
    if (date.value < EARLIEST_DATE || date.value >= (double)END_OF_DATES)
        return fail_input(err, "\"date\" must be milliseconds since 1970");
    reading->run = (struct run_info){.date = (int64_t)date.value,
                                     .commit = member_text(json_object_get(run, "commit"), "id")};
    reading->run.id = run_imported_id(reading->arena, &reading->run);
    return add_entry(reading, &(struct suite_entry){suite, member_text(run, "tool"), benches}, err);
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    if (json_is_array(document))
        return add_entry(reading, &(struct suite_entry){.benches = document}, err);
    json_t *suites = json_object_get(document, "entries"), *runs;
    const char *suite;
    json_object_foreach (suites, suite, runs) {
        if (member_array(&runs, suites, suite, err))
            return -1;
        for (size_t i = 0; i < json_array_size(runs); i++)
            if (add_run(reading, suite, json_array_get(runs, i), err))
                return fail_within(err, "\"%s\": entry %zu", suite, i + 1);
    }
    return 0;
}

const struct reader action_benchmark_reader = {.name = "github-action-benchmark",
                                               .file_endings = ".json",
                                               .is_document = is_document,
                                               .read_document = read_document};
