#include "model/row.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/quantile.h"

/* Even if JSON spells each byte with six, the row then fits a line. */
enum { LARGEST_ROW = 2 << 20 };

static int check_kept_row(void *row, struct error *err) {
    struct row_line line = {.row = *(struct row *)row};
    int result = row_complete(&line, err);
    *(struct row *)row = line.row;
    return result;
}

#define RECORD row
static const struct field row_fields[] = {
    FIELD("suite", LABEL, OPTIONAL, suite),
    FIELD("platform", LABEL, OPTIONAL, platform),
    FIELD("node", LABEL, OPTIONAL, node),
    FIELD("row", LABEL, ALWAYS, name),
    FIELD("params", PAIRS, ALWAYS, params),
    FIELD("metric", TEXT, OPTIONAL, metric),
    FIELD("value", NUMBER, OPTIONAL, value),
    FIELD("unit", TEXT, OPTIONAL, unit),
    FIELD_OF("better", CHOICE, OPTIONAL, better, direction_names),
    FIELD("q1", NUMBER, OPTIONAL, q1),
    FIELD("q3", NUMBER, OPTIONAL, q3),
    FIELD("sample_count", COUNT, OPTIONAL, sample_count),
    FIELD_OF("status", CHOICE, ALWAYS, status, status_names),
    FIELD("reason", TEXT, OPTIONAL, reason),
    FIELD("device", LABEL, OPTIONAL, device),
    FIELD("driver", LABEL, OPTIONAL, driver),
    FIELD("revision", LABEL, OPTIONAL, revision),
    FIELD("export_labels", RARE_PAIRS, OPTIONAL, export_labels),
    FIELD("versions", RARE_PAIRS, OPTIONAL, versions),
};
const struct schema row_schema = CHECKED_SCHEMA(row_fields, check_kept_row);
/* Its samples are yet to come. It lacks `versions`, which a benchmark may use as a key of its own. */
static const struct schema unchecked_row_schema = {sizeof(struct row), row_fields, COUNT_OF(row_fields) - 1,
                                                   NULL};
#undef RECORD

#define RECORD row_line
static const char *line_keys[] = {"row",    "params", "metric", "value",  "samples", "unit",
                                  "better", "status", "reason", "device", "driver",  "sample_count"};
static const struct strings line_key_list = {line_keys, COUNT_OF(line_keys), 0};

/* A result line has only the first few of these. */
enum { RESULT_LINE_FIELDS = 3 };
static const struct field line_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, row, &unchecked_row_schema),
    FIELD("samples", NUMBERS, OPTIONAL, samples),
    FIELD_OF("", SLIPS, OPTIONAL, slips, &line_key_list),
    FIELD("versions", RARE_PAIRS, OPTIONAL, row.versions),
    FIELD("run", LABEL, OPTIONAL, run.id),
    FIELD("commit", LABEL, OPTIONAL, run.commit),
    FIELD("date", DATE, OPTIONAL, run.date),
    FIELD("branch", LABEL, OPTIONAL, run.branch),
    FIELD("trial", BOOL, OPTIONAL, run.trial),
};
static const struct schema line_schema = SCHEMA(line_fields);
static const struct schema result_schema = {sizeof(struct row_line), line_fields, RESULT_LINE_FIELDS, NULL};

static const struct field verdict_fields[] = {
    FIELD("row", LABEL, OPTIONAL, row.name),
    FIELD("params", PAIRS, OPTIONAL, row.params),
    FIELD_OF("status", CHOICE, REQUIRED, row.status, status_names),
    FIELD("reason", TEXT, OPTIONAL, row.reason),
};
static const struct schema verdict_schema = SCHEMA(verdict_fields);

static enum direction usual_direction(const struct row *row) {
    return metric_direction(row->metric, row->unit);
}

/* Between two samples it is rounded to 15 digits, so that the mean of 0.1 and 0.2 reads 0.15. */
static struct number quantile(const double *sorted, size_t count, double fraction) {
    double value = quantile_of_sorted(sorted, count, fraction);
    char text[40];
    snprintf(text, sizeof text, "%.15g", value);
    bool exact = value == sorted[(size_t)(fraction * (double)(count - 1))] || !isfinite(strtod(text, NULL));
    return (struct number){exact ? value : strtod(text, NULL), true};
}

void row_summarise(struct row *row, double *samples, size_t count) {
    sort_numbers(samples, count);
    if (!row->value.known)
        row->value = quantile(samples, count, 0.5);
    row->q1 = quantile(samples, count, 0.25);
    row->q3 = quantile(samples, count, 0.75);
    row->min = (struct number){samples[0], true};
    row->max = (struct number){samples[count - 1], true};
    row->sample_count = (int)count;
}

int row_complete(struct row_line *line, struct error *err) {
    struct row *row = &line->row;
    if ((row->name && !*row->name) || (row->metric && !*row->metric))
        return fail_input(err, "\"%s\" is empty", row->metric && !*row->metric ? "metric" : "row");
    if (line->samples.count)
        row_summarise(row, line->samples.items, line->samples.count);
    if (!row->value.known && row->status == STATUS_OK)
        return fail_input(err, line->samples.known
                                   ? "\"samples\" is empty"
                                   : "a row whose status is ok needs \"value\" or \"samples\"");
    if (row->value.known) {
        row->metric = row->metric ? row->metric : "time";
        row->unit = row->unit ? row->unit : "";
        row->better = row->better ? row->better : usual_direction(row);
    }
    return 0;
}

size_t row_text_length(const struct row *row) {
    const char *texts[] = {row->suite, row->platform, row->node,   row->name,   row->metric,
                           row->unit,  row->reason,   row->device, row->driver, row->revision};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        length += texts[i] ? strlen(texts[i]) : 0;
    EACH (param, &row->params)
        length += strlen(param->key) + strlen(param->value);
    EACH (label, pairs_or_none(row->export_labels))
        length += strlen(label->key) + strlen(label->value);
    return length;
}

int row_check_size(const struct row *row, struct error *err) {
    if (row->params.count > MOST_NAMED_VALUES)
        return fail_input(err, "\"%.40s\" has more than %d params", row->name, MOST_NAMED_VALUES);
    if (row_text_length(row) > LARGEST_ROW)
        return fail_input(err, "\"%.40s\" has more than %d MiB of names and params", row->name,
                          LARGEST_ROW >> 20);
    return 0;
}

/* Unknown keys are allowed. But without its status a wrong answer would pass for a good one, and without its
 * direction a slowdown could pass for a gain. */
static int refuse_dangerous_slips(const struct slips *slips, struct error *err) {
    EACH (slip, slips) {
        bool is_status = text_equal(slip->meant, "status") && slip->text;
        bool is_direction = text_equal(slip->meant, "better") &&
                            (text_equal(slip->text, "lower") || text_equal(slip->text, "higher"));
        if (is_status || is_direction)
            return fail_input(err, "the key \"%s\" is unknown; did you mean \"%s\"?", slip->key, slip->meant);
    }
    return 0;
}

static int read_line(struct arena *arena, const struct schema *schema, struct row_line *line,
                     const char *json, size_t length, struct error *err) {
    *line = (struct row_line){0};
    if (codec_read(arena, NULL, schema, line, json, length, err) || refuse_dangerous_slips(&line->slips, err))
        return -1;
    return row_complete(line, err);
}

/* NaN is what a wrong kernel gives, so a line that reports one as wrong must not be thrown out for holding
 * it. */
static int read_despite_nan(struct arena *arena, struct row_line *line, const char *json, size_t length) {
    struct arena scratch = {0};
    struct error unused;
    struct text clean = codec_without_nan(&scratch, json, length);
    int result = read_line(arena, &result_schema, line, text_string(&clean), clean.length, &unused);
    if (result)
        result = read_line(arena, &verdict_schema, line, text_string(&clean), clean.length, &unused);
    arena_free(&scratch);
    return result;
}

int row_read_result(struct arena *arena, struct row_line *line, const char *json, size_t length,
                    struct error *err) {
    if (read_line(arena, &result_schema, line, json, length, err) &&
        read_despite_nan(arena, line, json, length))
        return -1;
    if (line->row.status > STATUS_FAILED)
        return fail_input(err, "\"status\": a benchmark reports ok, incorrect, skipped or failed, not %s",
                          status_names[line->row.status]);
    return 0;
}

int row_read(struct arena *arena, struct row_line *line, const char *json, size_t length, struct error *err) {
    if (read_line(arena, &line_schema, line, json, length, err))
        return -1;
    return line->row.name ? 0 : fail_input(err, "\"row\" is missing");
}

void row_write(struct text *out, const struct row *row, const struct run_info *run) {
    struct row_line line = {.row = *row, .run = *run};
    line.run.date = run->undated ? 0 : run->date;
    codec_write(out, NULL, &line_schema, &line, ONE_LINE);
}

static uint64_t row_hash(const struct row *row) {
    uint64_t place = hash_add(hash_add(hash_add(HASH_START, row->suite), row->platform), row->node);
    return pairs_hash(hash_add(place, row->name), &row->params);
}

const char *row_key(struct arena *arena, const struct row *row) {
    return hash_text(arena, row_hash(row));
}

const char *row_series_key(struct arena *arena, const struct row *row) {
    return hash_text(arena, hash_add(row_hash(row), row->metric));
}

const char *device_name(const struct pairs *same_device, const char *device) {
    /* A device may have been renamed twice. Names that lead round in a circle all end at the least of them.
     */
    const char *least = NULL;
    for (size_t step = 0; device && step <= 2 * same_device->count; step++) {
        const char *next = pairs_get(same_device, device);
        if (!next)
            return device;
        if (step >= same_device->count && (!least || strcmp(device, least) < 0))
            least = device;
        device = next;
    }
    return least;
}

const char *label_with_params(struct arena *arena, const char *name, const struct pairs *params) {
    return params->count ? arena_printf(arena, "%s %s", name, pairs_text(arena, params)) : name;
}
