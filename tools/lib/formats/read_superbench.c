/* SuperBench's results-summary.jsonl, a flat object for each node, and its baselines, which name no node.
 * A key is BENCHMARK[/RUN]/METRIC[:RANK]. It becomes a row of its own, with the rank as a param. */
#include <fnmatch.h>
#include <string.h>

#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

#define RETURN_CODE "/return_code"

/* The file has no units. These are from SuperBench's manual, and the first match counts. Where the unit has
 * changed between versions, only the direction is given. */
static const struct meaning {
    const char *pattern, *metric, *unit;
    enum direction better;
} meanings[] = {
    {"*" RETURN_CODE, "return_code", "", BETTER_LOWER},
    {"*_correctness", "value", "", BETTER_HIGHER},
    {"*_error", "value", "", BETTER_LOWER},
    {"kernel-launch*/*", "time", "ms", BETTER_LOWER},
    {"gemm-flops*/*int*", "throughput", "GIOPS", BETTER_HIGHER},
    {"gemm-flops*/*", "throughput", "GFLOPS", BETTER_HIGHER},
    {"*blaslt-gemm*/*_flops", "throughput", "TFLOPS", BETTER_HIGHER},
    {"cu*-function*/*", "time", "us", BETTER_LOWER},
    {"?ccl-bw*/*_time", "time", "us", BETTER_LOWER},
    {"?ccl-bw*/*bw", "throughput", "GB/s", BETTER_HIGHER},
    {"mem-bw*/*", "throughput", "GB/s", BETTER_HIGHER},
    {"gpu-*copy-bw*/*", "throughput", "GB/s", BETTER_HIGHER},
    {"pytorch-*matmul*/*", "time", "ms", BETTER_LOWER},
    {"pytorch-computation-communication-overlap*/*", "time", "ms", BETTER_LOWER},
    {"*/*step_time*", "time", "ms", BETTER_LOWER},
    {"*/steptime_*", "time", "ms", BETTER_LOWER},
    {"*/*train_throughput*", "throughput", "samples/s", BETTER_HIGHER},
    {"*/*inference_throughput*", "throughput", "samples/s", BETTER_HIGHER},
    {"*/throughput_*_float*", "throughput", "samples/s", BETTER_HIGHER},
    {"*/*_lat_ns_*", "time", "ns", BETTER_LOWER},
    {"*/*[/_]lat", "time", "", BETTER_LOWER},
    {"*/*_lat_*", "time", "", BETTER_LOWER},
    {"*[/_]time", "time", "", BETTER_LOWER},
    {"*/*_time_*", "time", "", BETTER_LOWER},
    {"gpcnet-network-load-test*", "value", "", BETTER_UNKNOWN},
    {"ib-loopback*/*", "throughput", "", BETTER_HIGHER},
    {"*/*_bw", "throughput", "", BETTER_HIGHER},
    {"*/*_bw_*", "throughput", "", BETTER_HIGHER},
    {"*/*throughput", "throughput", "", BETTER_HIGHER},
    {"*/*flops", "throughput", "", BETTER_HIGHER},
    {"*/*iops", "throughput", "", BETTER_HIGHER},
    {"*", "value", "", BETTER_UNKNOWN},
};

static bool is_document(json_t *document) {
    size_t measurements = 0;
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value) {
        if (json_is_object(value) || json_is_array(value))
            return false;
        measurements += strchr(key, '/') && !json_is_string(value);
    }
    if (member_exists(document, "node"))
        return measurements || json_object_size(document) == 1;
    return measurements && measurements == json_object_size(document);
}

/* Points at the colon, or at the end if there is no rank. */
static const char *rank_of(const char *key) {
    const char *colon = strrchr(key, ':');
    return colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] ? colon : key + strlen(key);
}

/* One node's object. */
struct summary {
    const json_t *keys;
    struct map reduced_codes; /* by the key of a return code, less its rank */
};

/* The first that is not zero. */
static const json_t *code_of_any_rank(struct arena *arena, struct summary *summary, const char *key) {
    const json_t *code = map_get(&summary->reduced_codes, key);
    if (code)
        return code;
    size_t rank = 0;
    do
        code = json_object_get(summary->keys, arena_printf(arena, "%s:%zu", key, rank++));
    while (code && json_number_value(code) == 0);
    map_add(&summary->reduced_codes, key, code ? code : json_null());
    return code;
}

/* The key's own return code: its rank's, or else its benchmark's. A key without a rank was reduced over all
 * ranks, so any of theirs counts. */
static double return_code_of(struct arena *arena, struct summary *summary, const char *name,
                             const char *rank) {
    const char *key = arena_printf(arena, "%.*s" RETURN_CODE, (int)(strrchr(name, '/') - name), name);
    const json_t *code = json_object_get(summary->keys, arena_printf(arena, "%s%s", key, rank));
    code = code ? code : json_object_get(summary->keys, key);
    return json_number_value(*rank || json_number_value(code) != 0 ? code
                                                                   : code_of_any_rank(arena, summary, key));
}

static int add_key(struct reading *reading, struct row row, struct summary *summary, const char *key,
                   struct error *err) {
    struct arena *arena = reading->arena;
    const char *rank = rank_of(key);
    row.name = arena_copy_bytes(arena, key, (size_t)(rank - key));
    if (*rank)
        pairs_set(arena, &row.params, "rank", rank + 1);
    const struct meaning *meaning = meanings;
    while (meaning < meanings + COUNT_OF(meanings) - 1 &&
           fnmatch(meaning->pattern, row.name, FNM_CASEFOLD) != 0)
        meaning++;
    row.metric = meaning->metric;
    row.unit = meaning->unit;
    row.better = meaning->better;
    if (member_number(&row.value, summary->keys, key, err))
        return -1;
    double code = return_code_of(arena, summary, row.name, rank);
    if (code != 0) {
        row.status = STATUS_FAILED;
        row.reason = arena_printf(arena, "SuperBench's return code is %s", number_label(arena, code));
    }
    if (!row.value.known || (code != 0 && !text_ends_with(row.name, RETURN_CODE)))
        return reading_add_unmeasured(reading, &row, STATUS_FAILED,
                                      code != 0 ? row.reason : "its value is not a measurement", err);
    return reading_add(reading, &row, err);
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    struct summary summary = {document, {.arena = reading->arena}};
    struct row row = {0};
    if (member_exists(document, "node"))
        row.node = value_label(reading->arena, json_object_get(document, "node"));
    size_t before = reading->filtered.offered;
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value) {
        if (strchr(key, '/') && add_key(reading, row, &summary, key, err))
            return row.node ? fail_within(err, "node %s", row.node) : -1;
        if (!strchr(key, '/') && !text_equal(key, "node"))
            reading_warn(reading, "\"%s\" is not BENCHMARK/METRIC, and is left out", key);
    }
    if (row.node && reading->filtered.offered == before) { /* or the worst node of a fleet would vanish */
        row.name = "superbench";
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, "the node reported nothing", err);
    }
    return 0;
}

const struct reader superbench_reader = {.name = "superbench",
                                         .file_endings = "results-summary.jsonl",
                                         .is_document = is_document,
                                         .read_document = read_document};
