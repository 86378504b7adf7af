/* Megatron-LM's inference results, {"batch_N": entry}, and its baselines, which hold one for each platform.
 */
#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

static const struct {
    const char *key, *metric, *unit;
} metrics[] = {
    {"throughput_tok_per_sec", "throughput", "tok/s"},
    {"avg_latency_ms", "avg_latency", "ms"},
    {"p50_latency_ms", "p50_latency", "ms"},
    {"p99_latency_ms", "p99_latency", "ms"},
    {"tpot_ms_per_tok", "tpot", "ms/tok"},
};

static bool is_batch(const char *key, const json_t *value) {
    return text_starts_with(key, "batch_") && json_is_object(value);
}

static bool holds_batches(json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (is_batch(key, value))
            return true;
    return false;
}

static bool is_document(json_t *document) {
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value)
        if (is_batch(key, value) || holds_batches(value))
            return true;
    return false;
}

static int add_batch(struct reading *reading, const struct row *row, const json_t *entry, struct error *err) {
    bool measured = false;
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        struct number number;
        if (!member_exists(entry, metrics[i].key))
            continue;
        if (member_number(&number, entry, metrics[i].key, err))
            return -1;
        struct row line = *row;
        line.metric = metrics[i].metric;
        measured = true;
        if (number.known && number.value > 0
                ? reading_add_metric(reading, row, line.metric, number.value, metrics[i].unit, err)
                : reading_add_unmeasured(reading, &line, STATUS_FAILED, "its value is zero or not a number",
                                         err))
            return -1;
    }
    return measured ? 0 : fail_input(err, "has no throughput and no latency");
}

static int add_batches(struct reading *reading, const char *platform, json_t *batches, struct error *err) {
    const char *key;
    json_t *entry;
    json_object_foreach (batches, key, entry)
        if (is_batch(key, entry) &&
            add_batch(reading, &(struct row){.platform = platform, .name = key}, entry, err))
            return fail_within(err, "%s", key);
    return 0;
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    const char *platform;
    json_t *batches;
    json_object_foreach (document, platform, batches)
        if (add_batches(reading, platform, batches, err))
            return fail_within(err, "%s", platform);
    return add_batches(reading, NULL, document, err);
}

const struct reader megatron_reader = {
    .name = "megatron", .file_endings = ".json", .is_document = is_document, .read_document = read_document};
