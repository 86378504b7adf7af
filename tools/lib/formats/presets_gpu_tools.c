/* The presets for a GPU's profiler, its collectives' tests and its compilers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/mapping.h"

/* ncu picks a unit to suit each value, so the same metric may be in Kbyte today and in Mbyte tomorrow. */
static double rescale_ncu(const char **unit) {
    static const struct {
        const char *theirs, *ours;
        double factor;
    } plain[] = {{"nsecond", "ns", 1},
                 {"usecond", "us", 1},
                 {"msecond", "ms", 1},
                 {"second", "s", 1},
                 {"byte", "B", 1},
                 {"byte/s", "B/s", 1},
                 {"byte/second", "B/s", 1},
                 {"byte/block", "B", 1},
                 {"hz", "Hz", 1},
                 {"cycle/second", "Hz", 1},
                 {"cycle/usecond", "Hz", 1e6},
                 {"cycle/nsecond", "Hz", 1e9}};
    const char *multiples = "KMGT", *multiple = **unit ? strchr(multiples, **unit) : NULL;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (text_equal(*unit + (multiple != NULL), plain[i].theirs)) {
            *unit = plain[i].ours;
            return plain[i].factor * (multiple ? pow(1000, (double)(multiple - multiples + 1)) : 1);
        }
    return 1;
}

/* The details page has a line for each metric, and the raw page a column. With --print-summary, a line has
 * the average of all launches. */
static bool adjust_ncu(struct fields *record) {
    if (fields_find(record, "column")) {
        fields_set(record, "Metric Name", fields_text(record, "column"));
        fields_set(record, "Metric Unit", fields_text(record, fields_fill(record, UNIT_OF "{column}")));
        fields_set(record, "Metric Value", fields_text(record, "value"));
    }
    if (!fields_find(record, "Metric Value"))
        fields_set(record, "Metric Value", fields_text(record, "Average"));
    if (text_equal(fields_fill(record, "{Metric Name} {Metric Unit}"), "Memory Throughput %"))
        fields_set(record, "Metric Name", "Memory Throughput %"); /* another section has it in bytes */
    fields_set(record, "grid", fields_text(record, "Grid Size"));
    fields_set(record, "block", fields_text(record, "Block Size"));
    return *fields_text(record, "Metric Name") != '\0'; /* else it is a rule's advice */
}

#define NCU_ROWS                                                                                             \
    .capitalised = NAMES("Grid Size", "Block Size"), .has_ragged_lines = true, .adjust = adjust_ncu,         \
    .name = "{Kernel Name}", .params = "^(grid|block)$",                                                     \
    .values = VALUES({"Metric Value", "{Metric Name}", "{Metric Unit}"}),                                    \
    .metrics = METRICS({"gpu__time_duration.sum", "time"}, {"Duration", "time"}), .rescale = rescale_ncu,    \
    .repeats = REPEATS_POOLED

const struct reader ncu_reader = {
    "ncu", ".csv",
    .mappings = MAPPINGS(
        {FROM_TABLE, NAMES("Kernel Name", "Metric Name", "Metric Unit", "Metric Value"), NCU_ROWS},
        {FROM_TABLE, NAMES("Kernel Name", "Metric Name", "Metric Unit", "Average"), NCU_ROWS},
        {FROM_TABLE, NAMES("Kernel Name", "Process ID"), .has_unit_line = true,
         .split = "^(?!device__|profiler__|numa__|nvlink__|c2clink__)(?<column>\\w+__\\S+)$", NCU_ROWS})};

/* A line of nccl-tests has the case, and then the same columns for two placements of the buffers. Which
 * columns the case has depends on the version and the collective, and some options add columns. */
#define NCCL_CASE                                                                                            \
    "^(?:\\S+:)?\\s*(?<size>\\d+)\\s+\\d+\\s+(?<type>[a-z]\\w*)(?:\\s+(?<redop>[a-z]\\w*))?"                 \
    "(?:\\s+(?:-\\d+|(?<root>\\d+)))?"
#define NCCL_RESULT "\\s+(?<time>\\S+)\\s+(?<algbw>\\S+)\\s+(?<busbw>\\S+)\\s+(?<wrong>\\S+)"
#define NCCL_FOUR "(?:\\s+[^\\s:]+){4}"
#define NCCL_END "(?:\\s+\\d+-\\d+-\\d+ [\\d:]+)?$"
#define NCCL_OUT_OF_PLACE NCCL_RESULT "(?:" NCCL_FOUR "|(?:" NCCL_FOUR "){3})" NCCL_END
#define NCCL_IN_PLACE                                                                                        \
    "(?<second>)(?:" NCCL_FOUR NCCL_RESULT "|" NCCL_FOUR NCCL_FOUR NCCL_RESULT NCCL_FOUR ")" NCCL_END

static bool adjust_nccl(struct fields *record) {
    /* Versions with a column "error" give a deviation there, and say only at the end whether it was too much.
     */
    if (fields_find(record, "summary"))
        return *fields_text(record, "deviation") != '\0';
    fields_set(record, "placement", fields_find(record, "second") ? "in-place" : "out-of-place");
    return true;
}

const struct reader nccl_tests_reader = {
    "nccl-tests", ".log .txt",
    .mappings = MAPPINGS(
        {FROM_TEXT, .signature = "# +size +count +type .*algbw +busbw",
         .noise = "^(?=.* NCCL )(?:(?<kept>\\s*\\d+ .*?)[A-Za-z]|(?<kept>)\\S)[^\\s/]*:\\d+:\\d+ \\[\\d+\\] ",
         .patterns =
             NAMES("# Collective test starting: (?<test>\\S+)",
                   "# +size +count .*busbw +(?:(?<deviation>error)|\\S)",
                   /* A line that is cut or garbled has no number for a time, and so fails its case. */
                   NCCL_CASE NCCL_OUT_OF_PLACE "|" NCCL_CASE "(?<time>).*", NCCL_CASE NCCL_IN_PLACE,
                   "# Out of bounds values *: (?<summary>)(?<time>)(?<wrong>[1-9]\\d*)"),
         .adjust = adjust_nccl, .name = "{test}", .fallback_name = "collective",
         .params = "^(size|type|redop|root|placement)$",
         .values = VALUES({"time", "time", "us"}, {"busbw", "bus_bandwidth", "GB/s"},
                          {"algbw", "algorithm_bandwidth", "GB/s"}),
         .statuses = STATUSES({"wrong", "^[1-9][\\d.]*(e\\+\\d+)?$", STATUS_INCORRECT}),
         .repeats = REPEATS_POOLED})};

/* nvcc makes a name that is private to a file unique with a hash of the file's path, so it would differ in
 * each checkout. Such a part starts with its length, as every part of a mangled name does. */
static const char *without_file_hashes(struct arena *arena, const char *name) {
    static const struct pair parts[] = {{"_GLOBAL__N__", "12_GLOBAL__N_1"}, {"_INTERNAL_", "9_INTERNAL"}};
    if (text_starts_with(name, "__nv_static_")) {
        char *rest;
        size_t length = strtoul(name + strlen("__nv_static_"), &rest, 10);
        name = strlen(rest) > 2 && length < strlen(rest) - 2 ? rest + length + 2 : name;
    }
    struct text steady = {.arena = arena};
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789"),
               length = digits == 2 || digits == 3 ? strtoul(at, NULL, 10) : 0;
        const char *replacement = NULL;
        for (size_t i = 0; length && i < COUNT_OF(parts); i++)
            if (text_starts_with(at + digits, parts[i].key) && strnlen(at + digits, length) == length &&
                (digits == 2 || *at == '1'))
                replacement = parts[i].value;
        text_add_bytes(&steady, replacement ? replacement : at, replacement ? strlen(replacement) : 1);
        at += replacement ? digits + length : 1;
    }
    return text_string(&steady);
}

/* ptxas also gives the stack of each function that a kernel calls. It leaves out shared memory that is not
 * used, but a gate needs that zero to see the first use. */
static bool adjust_resources(struct fields *record) {
    bool is_of_kernel = fields_find(record, "registers") || !fields_find(record, "spill_stores");
    const char *name = fields_text(record, is_of_kernel ? "kernel" : "function");
    fields_set(record, "kernel", without_file_hashes(record->arena, name));
    if (fields_find(record, "used") && !fields_find(record, "shared"))
        fields_set(record, "shared", "0");
    return *name != '\0';
}

const struct reader cuda_resources_reader = {
    "cuda-resources", ".log .txt",
    .mappings = MAPPINGS(
        {FROM_TEXT,
         .signature = "(ptxas|nvlink) info *: [Uu]sed \\d+ registers|Rpass-analysis=kernel-resource-usage\\]",
         .patterns = NAMES(
             "ptxas info *: Compiling entry function '(?<kernel>.+)' for '(?<arch>\\w+)'(?<stage>)",
             "ptxas info *: Function properties for (?<function>.+)",
             "\\b(?<stack>\\d+) bytes stack frame, (?<spill_stores>\\d+) bytes spill stores, "
             "(?<spill_loads>\\d+) bytes spill loads",
             "(?:ptxas|nvlink) info *: [Uu]sed (?<registers>\\d+) registers(?<used>)"
             "(?:.*?\\b(?<stack>\\d+) stack)?(?:.*?\\b(?<shared>\\d+) bytes smem)?",
             "nv(?<stage>link) info *: Function properties for '(?<kernel>.+)':(?: \\(target: "
             "(?<arch>\\w+)\\))?",
             "remark:.* Function Name: (?<kernel>.+) \\[-Rpass",
             "remark:.*  (?:VGPRs: (?<registers>\\d+)|(?:Total)?SGPRs: (?<scalar>\\d+)|"
             "VGPRs Spill: (?<spills>\\d+)|ScratchSize \\S+ (?<stack>\\d+)|LDS Size \\S+ (?<shared>\\d+))"),
         .adjust = adjust_resources, .name = "{kernel}", .params = "^(arch|stage)$",
         .values = VALUES({"registers", "registers", "registers"}, {"spill_stores", "spill_stores", "B"},
                          {"spill_loads", "spill_loads", "B"}, {"spills", "spills", "registers"},
                          {"shared", "shared_memory", "B"}, {"stack", "stack", "B"},
                          {"scalar", "scalar_registers", "registers"}),
         .repeats = REPEATS_POOLED})};
