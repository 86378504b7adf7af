/* pytest-benchmark's JSON. Its own statistics are used, as `data` may hold only some of the rounds. */
#include <math.h>
#include <string.h>

#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

static bool is_document(json_t *document) {
    const json_t *list = json_object_get(document, "benchmarks");
    return member_exists(json_array_get(list, 0), "stats") ||
           (list && member_exists(document, "machine_info"));
}

static void describe_run(struct reading *reading, const json_t *document) {
    const json_t *checkout = json_object_get(document, "commit_info");
    const char *commit = member_text(checkout, "id");
    /* Outside a repository the id is a word, such as "unversioned". */
    if (commit && !commit[strspn(commit, "0123456789abcdef")]) {
        reading->run.commit = commit;
        reading->run.branch = member_text(checkout, "branch");
        reading->run.dirty = json_is_true(json_object_get(checkout, "dirty"));
    }
    reading_set_date(reading, member_text(document, "datetime"));
}

static int add_benchmark(struct reading *reading, const json_t *benchmark, struct error *err) {
    const json_t *stats = json_object_get(benchmark, "stats");
    struct row row = {.unit = "s"};
    struct number rounds, rate;
    if (member_name(&row.name, benchmark, "fullname", err))
        return -1;
    if (json_is_true(json_object_get(benchmark, "has_error")))
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, "the test raised an exception", err);
    if (member_number(&row.value, stats, "median", err) || member_number(&row.q1, stats, "q1", err) ||
        member_number(&row.q3, stats, "q3", err) || member_number(&rounds, stats, "rounds", err) ||
        member_number(&rate, stats, "ops", err))
        return -1;
    if (!member_exists(stats, "median"))
        return fail_input(err, "\"stats\" has no \"median\"");
    if (!row.value.known || (rounds.known && rounds.value < 1))
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, "no round was timed", err);
    if (rounds.value > 1 && row.q1.known && row.q3.known)
        row.sample_count = (int)fmin(rounds.value, 1e9);
    else
        row.q1 = row.q3 = (struct number){0};
    if (reading_add(reading, &row, err))
        return -1;
    /* This is what github-action-benchmark kept, so it continues an imported history. */
    return rate.known ? reading_add_metric(reading, &row, "throughput", rate.value, "iter/sec", err) : 0;
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    json_t *list;
    if (member_array(&list, document, "benchmarks", err))
        return -1;
    describe_run(reading, document);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (add_benchmark(reading, json_array_get(list, i), err))
            return fail_within(err, "benchmark %zu", i + 1);
    return 0;
}

const struct reader pytest_benchmark_reader = {.name = "pytest-benchmark",
                                               .file_endings = ".json",
                                               .is_document = is_document,
                                               .read_document = read_document};
