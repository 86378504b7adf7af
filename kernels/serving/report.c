#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pairs.h"

/* Keeps a line far below what run-shard reads. */
enum { MOST_SAMPLES = 100000 };

struct result_line {
    const char *row, *metric, *unit, *better, *status, *reason;
    struct pairs params;
    struct number value;
    struct numbers samples;
};

#define RECORD result_line
static const struct field line_fields[] = {
    FIELD("row", TEXT, OPTIONAL, row),
    FIELD("params", PAIRS, OPTIONAL, params),
    FIELD("metric", TEXT, OPTIONAL, metric),
    FIELD("value", NUMBER, OPTIONAL, value),
    FIELD("unit", TEXT, OPTIONAL, unit),
    FIELD("better", TEXT, OPTIONAL, better),
    FIELD("status", TEXT, OPTIONAL, status),
    FIELD("reason", TEXT, OPTIONAL, reason),
    FIELD("samples", NUMBERS, OPTIONAL, samples),
};
static const struct schema line_schema = SCHEMA(line_fields);

static int append(const struct report *report, const struct text *lines, struct error *err) {
    if (!report->path)
        return 0;
    int fd = open(report->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    int cause = fd < 0 || file_write_all(fd, text_string(lines), lines->length) ? errno : 0;
    if (fd >= 0 && close(fd) && !cause)
        cause = errno;
    return cause ? fail_system(err, "%s: cannot write results: %s", report->path, strerror(cause)) : 0;
}

int report_check(const struct report *report, struct error *err) {
    return append(report, &(struct text){0}, err);
}

static void add_line(struct text *lines, const struct report *report, struct result_line line) {
    line.row = report->row;
    pairs_set(lines->arena, &line.params, "batch", arena_printf(lines->arena, "%d", report->batch));
    if (report->short_length)
        pairs_set(lines->arena, &line.params, "output_tokens",
                  arena_printf(lines->arena, "%.4g", report->short_length));
    codec_write(lines, NULL, &line_schema, &line, ONE_LINE);
}

int report_figures(struct arena *arena, const struct report *report, const struct figures *figures,
                   struct error *err) {
    struct text lines = {.arena = arena};
    printf("batch %d, %.4g output tokens a request\n", report->batch, figures->tokens_per_request);
    for (const struct figure *figure = figures->items; figure < figures->items + FIGURE_COUNT; figure++) {
        printf("%-12s %12.2f %s\n", figure->metric, figure->value, figure->unit);
        add_line(
            &lines, report,
            (struct result_line){
                .metric = figure->metric,
                .unit = figure->unit,
                .better = figure->better,
                .reason = figures->warning, /* a unit's log is seldom read, but its rows are */
                .value = {figure->value, true},
                .samples = figure->samples.count <= MOST_SAMPLES ? figure->samples : (struct numbers){0}});
    }
    return append(report, &lines, err);
}

int report_failure(struct arena *arena, const struct report *report, const char *reason, struct error *err) {
    struct text lines = {.arena = arena};
    add_line(&lines, report, (struct result_line){.status = "failed", .reason = reason});
    return append(report, &lines, err);
}
