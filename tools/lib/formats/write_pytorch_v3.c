/* Records for version 3 of PyTorch's benchmark database: one for each series, as its values are repeats. */
#include <stdlib.h>
#include <string.h>

#include "formats/document.h"
#include "formats/writers.h"

struct pytorch_part {
    const char *name;
    struct numbers values;
    struct pairs extra_info;
};

struct runner {
    const char *name, *type, *gpu_info;
};

struct v3_record {
    struct number timestamp, workflow_id;
    const char *schema_version, *name, *head_branch, *head_sha;
    struct {
        LIST_OF(struct runner);
    } runners;
    struct pytorch_part benchmark, model, metric;
    struct inputs {
        struct pytorch_part params;
    } inputs;
};

#define RECORD pytorch_part
static const struct field part_fields[] = {
    FIELD("name", TEXT, OPTIONAL, name),
    FIELD("benchmark_values", NUMBERS, OPTIONAL, values),
    FIELD("extra_info", PAIRS, OPTIONAL, extra_info),
};
static const struct schema part_schema = SCHEMA(part_fields);
#undef RECORD

#define RECORD inputs
static const struct field inputs_fields[] = {FIELD_OF("params", OBJECT, OPTIONAL, params, &part_schema)};
static const struct schema inputs_schema = SCHEMA(inputs_fields);
#undef RECORD

#define RECORD runner
static const struct field runner_fields[] = {
    FIELD("name", TEXT, OPTIONAL, name),
    FIELD("type", TEXT, OPTIONAL, type),
    FIELD("gpu_info", TEXT, OPTIONAL, gpu_info),
};
static const struct schema runner_schema = SCHEMA(runner_fields);
#undef RECORD

/* PyTorch's uploader adds the run's metadata from the job that calls it, but a record's own field wins, even
 * an empty one. Without a repo and a job it then skips the file. So what is not known is left out. */
#define RECORD v3_record
static const struct field record_fields[] = {
    FIELD("timestamp", NUMBER, OPTIONAL, timestamp),
    FIELD("schema_version", TEXT, ALWAYS, schema_version),
    FIELD("name", TEXT, ALWAYS, name),
    FIELD("head_branch", TEXT, OPTIONAL, head_branch),
    FIELD("head_sha", TEXT, OPTIONAL, head_sha),
    FIELD("workflow_id", NUMBER, OPTIONAL, workflow_id),
    FIELD_OF("runners", LIST, OPTIONAL, runners, &runner_schema),
    FIELD_OF("benchmark", OBJECT, ALWAYS, benchmark, &part_schema),
    FIELD_OF("model", OBJECT, ALWAYS, model, &part_schema),
    FIELD_OF("inputs", OBJECT, OPTIONAL, inputs, &inputs_schema),
    FIELD_OF("metric", OBJECT, ALWAYS, metric, &part_schema),
};
static const struct schema record_schema = SCHEMA(record_fields);

static void note(struct arena *arena, struct pytorch_part *part, const char *key, const char *value) {
    if (value && *value)
        pairs_set(arena, &part->extra_info, key, value);
}

static struct pytorch_part metric_of(struct arena *arena, const struct row *row) {
    struct pytorch_part metric = {.name = row->metric, .values = {ARENA_NEW(arena, double), 1, true}};
    metric.values.items[0] = row->value.value;
    note(arena, &metric, "unit", row->unit);
    note(arena, &metric, "better", direction_names[row->better]);
    note(arena, &metric, "q1", row->q1.known ? number_label(arena, row->q1.value) : NULL);
    note(arena, &metric, "q3", row->q3.known ? number_label(arena, row->q3.value) : NULL);
    note(arena, &metric, "sample_count", row->sample_count ? number_label(arena, row->sample_count) : NULL);
    return metric;
}

static struct number workflow_id_of(const char *run) {
    enum { MOST_EXACT_DIGITS = 15 };
    bool is_number = run && strlen(run) <= MOST_EXACT_DIGITS && !run[strspn(run, "0123456789")];
    double id = is_number ? strtod(run, NULL) : 0;
    return (struct number){id, id > 0};
}

static const char *unless_empty(const char *text) {
    return text && *text ? text : NULL;
}

static void write_record(const struct writing *writing, const struct run_row *item, bool first) {
    const struct row *row = &item->row;
    const struct run_info *run = item->run;
    struct arena arena = {0};
    struct benchmark_labels labels = writing_labels(&arena, writing, row);
    const char *title = labels.title ? labels.title : row->suite ? row->suite : "kernlap";
    int64_t seconds = run->undated ? 0 : run->date / 1000;
    struct v3_record record = {.timestamp = {(double)seconds, seconds > 0},
                               .workflow_id = workflow_id_of(run->id),
                               .schema_version = "v3",
                               .name = title,
                               .head_branch = unless_empty(run->branch),
                               .head_sha = unless_empty(run->commit),
                               .benchmark.name = title,
                               .model.name = row->name,
                               .inputs.params.extra_info = row->params,
                               .metric = metric_of(&arena, row)};
    if (row->node || row->platform || row->device)
        LIST_PUSH(&arena, &record.runners, (struct runner){row->node, row->platform, row->device});
    note(&arena, &record.benchmark, "suite", row->suite);
    note(&arena, &record.benchmark, "run", run->id);
    note(&arena, &record.benchmark, "trial", run->trial ? "true" : NULL);
    note(&arena, &record.benchmark, "device", row->device);
    note(&arena, &record.benchmark, "driver", row->driver);
    note(&arena, &record.benchmark, "revision", row->revision);
    pairs_set_all(&arena, &record.benchmark.extra_info, &labels.extra_info);
    struct text json = {.arena = &arena};
    codec_write(&json, NULL, &record_schema, &record, ONE_LINE);
    fprintf(writing->out, "%s\n%.*s", first ? "" : ",", (int)json.length - 1, json.bytes);
    arena_free(&arena);
}

static int write_records(struct writing *writing, struct error *err) {
    (void)err;
    size_t written = 0, left_out[STATUS_COUNT] = {0};
    fputs("[", writing->out);
    EACH (item, writing->rows)
        if (item->row.status == STATUS_OK)
            write_record(writing, item, !written++);
        else
            left_out[item->row.status]++;
    fputs("\n]\n", writing->out);
    if (written < writing->rows->count)
        LIST_PUSH(writing->arena, &writing->warnings,
                  arena_printf(writing->arena, "pytorch-v3 has no status, so these are left out: %s",
                               status_tally(writing->arena, left_out)));
    return 0;
}

const struct writer pytorch_v3_writer = {.name = "pytorch-v3", .takes_title = true, .write = write_records};
