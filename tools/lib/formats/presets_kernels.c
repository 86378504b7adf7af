/* The presets for kernel libraries' own benchmarks. */
#include <string.h>

#include "formats/document.h"
#include "formats/mapping.h"

/* tritonbench has a column "IMPL-METRIC" for each implementation and metric, and in JSON a key for each shape
 * too. An implementation that raised an exception has the message in its first column. */
#define TRITONBENCH_METRIC                                                                                   \
    "(?<field>latency|tflops|gbps|speedup|accuracy|walltime|cuda_time|compile_time|[cg]pu_peak_mem)"

static const struct value_rule tritonbench_values[] = {
    {"latency", "time", "ms"},
    {"tflops", "throughput", "TFLOP/s"},
    {"gbps", "bandwidth", "GB/s"},
    {"speedup", "speedup", "x"},
    {"cuda_time", "cuda_time", "ms"},
    {"walltime", "wall_time", "ms"},
    {"compile_time", "compile_time", "ms"},
    {"gpu_peak_mem", "memory", "GB"},
    {"cpu_peak_mem", "cpu_memory", "GB"},
    {"accuracy", "accuracy", "ratio"},
    {0},
};

static const struct status_rule tritonbench_statuses[] = {
    {"error", "^not supported$", STATUS_SKIPPED},
    {"error", "", STATUS_FAILED},
    {"accuracy", "^(0|[Ff]alse)", STATUS_INCORRECT},
    {0},
};

static bool adjust_tritonbench(struct fields *record) {
    if (!fields_find(record, "shape"))
        fields_set(record, "shape", record->outer->items[0]->text);
    for (const struct value_rule *rule = tritonbench_values; rule->field; rule++) {
        const char *cell = fields_text(record, rule->field);
        bool is_truth = text_equal(rule->field, "accuracy") && strlen(cell) <= strlen("false");
        if (strchr("0123456789-", *cell) == NULL && !is_truth)
            fields_set(record, "error", cell);
    }
    const char *shape = fields_text(record, "shape");
    return !text_equal(shape, "average") && !text_equal(shape, "hashes");
}

static bool is_tritonbench_document(json_t *document) {
    const char *key = json_object_iter_key(json_object_iter(document));
    return key && text_starts_with(key, "tritonbench_") && strchr(key, '[');
}

#define TRITONBENCH_ROWS                                                                                     \
    .adjust = adjust_tritonbench, .params = "^(impl|shape)$", .values = tritonbench_values,                  \
    .statuses = tritonbench_statuses

const struct reader tritonbench_reader = {
    "tritonbench", ".csv .json",
    .mappings = MAPPINGS(
        {FROM_TABLE,
         /* Anyone may call a column "read-latency". So the first must be x_val or a tuple, or else the table
          * must have its line of averages. */
         .signature =
             "(*ANYCRLF)(?m)^[ \\t\",;\\d]*(x_val|\\(.*?\\)).*-" TRITONBENCH_METRIC "\\b|^\"?average\"?;",
         .split = "^(?<impl>.+)-" TRITONBENCH_METRIC "$", TRITONBENCH_ROWS},
        {FROM_JSON, .is_document = is_tritonbench_document, .name = "{op}",
         .split = "^tritonbench_(?<op>[^[]+)\\[x_(?<shape>.*)-(?<impl>[^-]*)\\][_-]" TRITONBENCH_METRIC "$",
         TRITONBENCH_ROWS})};

/* Liger's columns name the axis, and hold the other settings as JSON. What it calls speed is a time. */
static bool adjust_liger(struct fields *record) {
    struct arena *arena = record->arena;
    const char *settings = fields_text(record, "extra_benchmark_config_str"), *key;
    json_t *object = NULL, *value;
    if (documents_check_limits("", settings, &(struct error){0}) == 0)
        object = json_loads(settings, JSON_DECODE_INT_AS_REAL, NULL);
    if (!json_is_object(object))
        fields_set(record, "params.config", settings);
    json_object_foreach (object, key, value) {
        bool is_taken = text_equal(key, "mode") || text_equal(key, "provider"); /* by a column */
        fields_set(record, arena_printf(arena, "params.%s%s", is_taken ? "config_" : "", key),
                   arena_copy(arena, value_label(arena, value)));
    }
    json_decref(object);
    fields_set(record, fields_fill(record, "params.{x_name}"), fields_text(record, "x_value"));
    if (text_equal(fields_text(record, "metric_name"), "speed"))
        fields_set(record, "metric_name", unit_metric(fields_text(record, "metric_unit")));
    return true;
}

const struct reader liger_reader = {
    "liger", ".csv",
    .mappings = MAPPINGS({FROM_TABLE, NAMES("kernel_name", "kernel_provider", "metric_name", "y_value_50"),
                          .adjust = adjust_liger, .name = "{kernel_name}", .device = "{gpu_name}",
                          .params = "^(kernel_(operation_)?(?<param>provider|mode)|params\\.(?<param>.+))$",
                          .values = VALUES({"y_value_50", "{metric_name}", "{metric_unit}"}),
                          .metrics = METRICS({"time", "time"})})};

/* FlashInfer has a column for each argument of every routine, and joins the cells without quotes. */
const struct reader flashinfer_reader = {
    "flashinfer", ".csv",
    .mappings =
        MAPPINGS({FROM_TABLE, NAMES("routine", "median_time", "backend"), .has_ragged_lines = true,
                  .name = "{routine}",
                  .params = "^(?!(std_time|resolved_backend|avg_actual_seq_len|kda_variant.*|sm_count|"
                            "refcheck|allow_output_mismatch|random_seed|.*repro_command)$)",
                  .values = VALUES({"median_time", "time", "ms"}, {"tflops", "throughput", "TFLOP/s"},
                                   {"tb_per_sec", "bandwidth", "TB/s"})})};

const struct reader fla_reader = {
    "fla", ".json",
    .mappings = MAPPINGS({FROM_JSON, NAMES("machine_info", "results.op", "results.median_ms"),
                          .records = "results", .name = "{op}", .device = "{machine_info.gpu_name}",
                          .params = "^(?!.*_ms$)", .values = VALUES({"median_ms", "time", "ms"})})};

/* The profiler's report. A kernel's tile sizes and the like follow from its name, and so are no params. */
const struct reader cutlass_reader = {
    "cutlass", ".csv",
    .mappings = MAPPINGS(
        {FROM_TABLE, NAMES("Provider", "Operation", "Disposition", "Runtime"),
         .capitalised = NAMES("Problem", "OperationKind", "Status", "A", "B", "C", "D", "Activation",
                              "Filter", "Output", "Bytes", "Flops", "Flops/Byte"),
         .name = "{Operation}",
         .params = "^(?!(Problem|OperationKind|Bytes|Flops.*|[Rr]untime_\\d+|op_class|accum|stages|"
                   "(cta|warps|inst)_[mnk]|m(in|ax)_cc)$)",
         .values = VALUES({"Runtime", "time", "ms"}, {"GFLOPs", "throughput", "GFLOP/s"},
                          {"GB/s", "bandwidth", "GB/s"}),
         .statuses = STATUSES({"Disposition", "(?i)^incorrect", STATUS_INCORRECT},
                              {"Status", "(?i)misaligned|invalid|not.supported", STATUS_SKIPPED},
                              {"Disposition", "(?i)^failed", STATUS_FAILED},
                              {"Status", "(?i)^(?!success)", STATUS_FAILED},
                              {"Disposition", "(?i)not.run|invalid|not.supported", STATUS_SKIPPED})})};
