/* The presets for benchmarks of whole models, and for the formats of other dashboards. */
#include <stdlib.h>

#include "formats/document.h"
#include "formats/mapping.h"
#include "formats/unit_names.h"

static double number_in(const struct fields *record, const char *field) {
    return strtod(fields_text(record, field), NULL);
}

/* Names a test as llama-bench's own Markdown does: pp512, tg128, or "pp512+tg128 @ d4096". */
static bool adjust_llama_bench(struct fields *record) {
    bool reads = number_in(record, "n_prompt") > 0, writes = number_in(record, "n_gen") > 0;
    const char *test = reads && writes ? "pp{n_prompt}+tg{n_gen}" : writes ? "tg{n_gen}" : "pp{n_prompt}";
    const char *depth = number_in(record, "n_depth") > 0 ? " @ d{n_depth}" : "";
    fields_set(record, "test", fields_fill(record, arena_printf(record->arena, "%s%s", test, depth)));
    return true;
}

const struct reader llama_bench_reader = {
    "llama-bench", ".json .jsonl .csv .md",
    .mappings = MAPPINGS(
        {FROM_JSON | FROM_TABLE, NAMES("n_prompt", "n_gen", "avg_ts"), .adjust = adjust_llama_bench,
         .name = "{test}", .device = "{gpu_info}",
         .params =
             "^((?<param>model)_type|backends|n_u?batch|n_threads|type_[kv]|n_gpu_layers|n_cpu_moe|"
             "split_mode|tensor_split|tensor_buft_overrides|no_(kv|op)_offload|no_host|flash_attn|"
             "use_mmap|use_direct_io|(load|lazy)_mode|embeddings|poll|cpu_strict|fit_(target|min_ctx))$",
         .values = VALUES({"avg_ts", "throughput", "tok/s"}, {"avg_ns", "time", "ns"})},
        {FROM_TABLE, NAMES("model", "backend", "test", "t/s"), .name = "{test}",
         .params = "^(?!(size|params|main_gpu|mg|dev)$)", .values = VALUES({"t/s", "throughput", "tok/s"})})};

/* The files of `vllm bench serve`, `throughput` and `latency`. */
static bool is_vllm_document(json_t *document) {
    const json_t *first = json_is_array(document) ? json_array_get(document, 0) : document;
    return (member_exists(first, "request_throughput") && member_exists(first, "total_input_tokens")) ||
           (member_exists(first, "total_num_tokens") && member_exists(first, "tokens_per_second")) ||
           (member_exists(first, "avg_latency") && member_exists(first, "latencies") &&
            member_exists(first, "percentiles"));
}

/* Requests that fail at once make the others look fast. */
static bool adjust_vllm(struct fields *record) {
    double completed = number_in(record, "completed");
    bool are_fewer = fields_find(record, "completed") && completed < number_in(record, "num_prompts");
    if (are_fewer || number_in(record, "failed") > 0)
        fields_set(record, "requests",
                   fields_fill(record, "only {completed} of {num_prompts} were completed"));
    return true;
}

/* clang-format off */
#define VLLM_LATENCY(name) \
    {"median_" name "_ms", name, "ms"}, {"mean_" name "_ms", "mean_" name, "ms"}, \
    {"p90_" name "_ms", "p90_" name, "ms"}, {"p95_" name "_ms", "p95_" name, "ms"}, \
    {"p99_" name "_ms", "p99_" name, "ms"}
/* clang-format on */

const struct reader vllm_reader = {
    "vllm", ".json",
    .mappings = MAPPINGS(
        {FROM_JSON, .is_document = is_vllm_document, .adjust = adjust_vllm, .name = "{model_id}",
         .fallback_name = "vllm", .params = "^(label|request_rate|max_concurrency|num_prompts|num_requests)$",
         .values = VALUES({"output_throughput", "throughput", "tok/s"},
                          {"tokens_per_second", "throughput", "tok/s"},
                          {"total_token_throughput", "total_throughput", "tok/s"},
                          {"request_throughput", "request_throughput", "req/s"},
                          {"requests_per_second", "request_throughput", "req/s"}, {"latencies", "time", "s"},
                          {"avg_latency", "mean_time", "s"}, VLLM_LATENCY("ttft"), VLLM_LATENCY("tpot"),
                          VLLM_LATENCY("itl"), VLLM_LATENCY("e2el")),
         .statuses = STATUSES({"requests", "^only ", STATUS_FAILED})})};

/* Bencher's measures have no other keys. With a "unit" among them, the file is somebody else's. */
static bool is_bencher_document(json_t *document) {
    json_t *benchmark = json_object_iter_value(json_object_iter(document));
    const json_t *measure = json_object_iter_value(json_object_iter(benchmark));
    size_t bounds = (size_t)member_exists(measure, "lower_value") + member_exists(measure, "upper_value");
    return member_exists(measure, "value") && json_object_size(measure) == 1 + bounds;
}

const struct reader bencher_reader = {
    "bencher", ".json",
    .mappings = MAPPINGS(
        {FROM_JSON, .is_document = is_bencher_document, .records = "{benchmark}.{measure}",
         .name = "{benchmark}", .values = VALUES({"value", "{measure}", ""}),
         .metrics = METRICS({"latency", "time", "ns"}, {"Latency", "time", "ns"},
                            {"throughput", "throughput", "ops/s"}, {"Throughput", "throughput", "ops/s"},
                            {"bytes-throughput", "bandwidth", "B/s"}, {"cpu-time", "cpu_time", "ns"},
                            {"cycles", "cycles", "cycles"}, {"instructions", "instructions", "instructions"},
                            {"estimated-cycles", "estimated_cycles", "cycles"},
                            {"allocations", "allocations", "allocations"}, {"allocated", "allocated", "B"},
                            {"build-time", "build_time", "s"}, {"file-size", "file_size", "B"})})};

static bool is_pytorch_v3_document(json_t *document) {
    const json_t *first = json_is_array(document) ? json_array_get(document, 0) : document;
    const json_t *metric = json_object_get(first, "metric");
    return member_exists(metric, "benchmark_values") ||
           member_exists(json_object_get(metric, "extra_info"), "benchmark_values");
}

/* The schema holds only numbers, so TorchInductor puts the outcome of its check, such as "fail_accuracy", in
 * `extra_info`. tritonbench gives 1 or 0. */
static void note_accuracy(struct fields *record) {
    const struct named_field *words = fields_find(record, "metric.extra_info.benchmark_values");
    const struct named_field *numbers = fields_find(record, "metric.benchmark_values");
    const char *outcome = words ? json_string_value(json_array_get(words->json, 0)) : NULL;
    const json_t *share = numbers ? json_array_get(numbers->json, 0) : NULL;
    if (outcome) {
        fields_set(record, "accuracy", outcome);
        fields_set(record, "metric.benchmark_values", text_starts_with(outcome, "pass") ? "1" : "0");
    } else if (text_equal(fields_text(record, "model.type"), "tritonbench-oss") && json_is_number(share) &&
               json_number_value(share) < 1) {
        fields_set(record, "accuracy", "fail_accuracy");
    }
}

/* The schema has no place for a unit. Our own export puts it in `extra_info`, PyTorch's operator benchmarks
 * in a key of their own, and others in the metric's name. */
static bool adjust_pytorch_v3(struct fields *record) {
    if (text_equal(fields_text(record, "metric.name"), "accuracy"))
        note_accuracy(record);
    const char *unit = fields_text(record, "metric.extra_info.unit");
    unit = *unit ? unit : fields_text(record, "metric.unit");
    const char *named = unit_in_name(record->arena, fields_text(record, "metric.name"));
    fields_set(record, "unit", *unit || !named ? unit : named);
    if (!*fields_text(record, "model.name"))
        fields_set(record, "model.name", fields_text(record, "benchmark.name"));
    return true;
}

const struct reader pytorch_v3_reader = {
    "pytorch-v3", ".json .jsonl",
    .mappings = MAPPINGS({FROM_JSON, NAMES("benchmark", "metric.name"), .is_document = is_pytorch_v3_document,
                          .adjust = adjust_pytorch_v3, .name = "{model.name}",
                          .params = "^(benchmark\\.(?<param>mode|dtype)|model\\.(?<param>backend)|"
                                    "benchmark\\.extra_info\\.(?<param>use_compile)|"
                                    "metric\\.extra_info\\.input_(?<param>shape)|"
                                    "inputs\\.(params\\.extra_info\\.)?(?<param>.+))$",
                          .values = VALUES({"metric.benchmark_values", "{metric.name}", "{unit}",
                                            "{metric.extra_info.better}"}),
                          .statuses = STATUSES({"accuracy", "^fail_accuracy", STATUS_INCORRECT},
                                               {"accuracy", "^(?!pass)", STATUS_FAILED})})};
