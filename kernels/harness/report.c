#include "harness/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { LEAST_CASE_WIDTH = 22 };

int report_open(struct report *report, const char *path, struct error *err) {
    *report = (struct report){.fd = -1};
    if (!path || !*path)
        return 0;
    report->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (report->fd < 0)
        return fail_system(err, "%s: cannot write results: %s", path, strerror(errno));
    report->path = path;
    return 0;
}

int report_close(struct report *report, struct error *err) {
    if (report->path && close(report->fd))
        return fail_system(err, "%s: cannot write results: %s", report->path, strerror(errno));
    return 0;
}

static int append(const struct report *report, const struct text *lines, struct error *err) {
    if (!report->path)
        return 0;
    off_t end = lseek(report->fd, 0, SEEK_END);
    if (file_write_all(report->fd, lines->bytes, lines->length) == 0)
        return 0;
    int cause = errno;
    bool torn = end >= 0 && lseek(report->fd, 0, SEEK_END) > end && ftruncate(report->fd, end);
    return fail_system(err, "%s: cannot write results: %s%s", report->path, strerror(cause),
                       torn ? "; its last line is incomplete" : "");
}

static const char *json_string(struct arena *arena, const char *string) {
    struct text json = {.arena = arena};
    text_add(&json, "\"");
    for (const char *at = text_valid_utf8(arena, string); *at; at++) {
        if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ')
            text_add(&json, arena_printf(arena, "\\u%04x", (unsigned)*at));
        else
            text_add_bytes(&json, at, 1);
    }
    text_add(&json, "\"");
    return text_string(&json);
}

static struct pairs params_of(const struct job *job, const struct row *row) {
    struct pairs params = {0};
    pairs_set_all(job->arena, &params, &job->device->params);
    pairs_set_all(job->arena, &params, &row->params);
    return params;
}

static const char *params_field(struct arena *arena, struct pairs params) {
    struct strings members = {0};
    EACH (param, &params)
        LIST_PUSH(
            arena, &members,
            arena_printf(arena, "%s:%s", json_string(arena, param->key), json_string(arena, param->value)));
    return members.count ? arena_printf(arena, ",\"params\":{%s}", strings_join(arena, &members, ",")) : "";
}

static void add_line(struct text *lines, const struct job *job, const struct row *row, const char *fields) {
    struct arena *arena = job->arena;
    const struct device *device = job->device;
    text_add(lines, arena_printf(arena, "{\"row\":%s%s,%s,\"device\":%s", json_string(arena, row->name),
                                 params_field(arena, params_of(job, row)), fields,
                                 json_string(arena, device->model)));
    if (device->driver)
        text_add(lines, arena_printf(arena, ",\"driver\":%s", json_string(arena, device->driver)));
    text_add(lines, "}\n");
}

/* A row's first line has the note, as that is the one whose reason a run's summary shows. */
static void add_first_line(struct text *lines, const struct job *job, const struct row *row,
                           const char *fields) {
    struct arena *arena = job->arena;
    add_line(lines, job, row,
             row->note ? arena_printf(arena, "%s,\"reason\":%s", fields, json_string(arena, row->note))
                       : fields);
}

static const char *time_fields(struct arena *arena, const struct samples *samples) {
    struct strings milliseconds = {0};
    for (size_t i = 0; i < samples->count; i++)
        LIST_PUSH(arena, &milliseconds, arena_printf(arena, "%.6g", samples->seconds[i] * 1e3));
    return arena_printf(arena, "\"metric\":\"time\",\"samples\":[%s],\"unit\":\"ms\",\"stopped\":\"%s\"%s",
                        strings_join(arena, &milliseconds, ","), stop_reason_name(samples->stopped),
                        samples->throttled ? arena_printf(arena, ",\"throttled\":%zu", samples->throttled)
                                           : "");
}

static void add_figure(struct text *lines, const struct job *job, const struct row *row,
                       struct figure figure) {
    struct arena *arena = job->arena;
    const char *better = figure.better ? arena_printf(arena, ",\"better\":\"%s\"", figure.better) : "";
    add_line(lines, job, row,
             arena_printf(arena, "\"metric\":\"%s\",\"value\":%.6g,\"unit\":%s%s", figure.metric,
                          figure.value, json_string(arena, figure.unit), better));
}

/* "B2_T512_H4_D64 kernel=recurrent". */
static const char *case_text(const struct job *job, const struct row *row) {
    const struct pairs params = params_of(job, row);
    return params.count ? arena_printf(job->arena, "%s %s", job->label, pairs_text(job->arena, &params))
                        : job->label;
}

static const char *clock_text(struct arena *arena, const struct samples *samples) {
    return samples->clock_hz > 0
               ? arena_printf(arena, "; %.0f MHz, %zu throttled", samples->clock_hz / 1e6, samples->throttled)
               : "";
}

static const char *check_text(const struct verdict *verdict) {
    return arena_printf(verdict->arena, "%.1e%s%s", verdict->worst_error, verdict->coverage ? " on " : "",
                        verdict->coverage ? verdict->coverage : "");
}

static void print_heading(struct report *report, const struct job *job) {
    report->case_width = LEAST_CASE_WIDTH;
    EACH (row, &job->rows) {
        int width = (int)strlen(case_text(job, row));
        report->case_width = width > report->case_width ? width : report->case_width;
    }
    printf("%s (%s)\n%-24s %-*s %10s %7s %16s %8s  %-12s %s\n", job->device->model, job->device->setup, "row",
           report->case_width, "shape", "median ms", "+/-", "throughput", "samples", "stopped", "error");
}

static void print_row(struct report *report, const struct job *job, const struct row *row,
                      const char *cells) {
    if (!report->case_width)
        print_heading(report, job);
    printf("%-24s %-*s %s\n", row->name, report->case_width, case_text(job, row), cells);
    fflush(stdout);
}

int report_measured(struct report *report, const struct job *job, const struct row *row,
                    const struct verdict *verdict, const struct samples *samples, struct error *err) {
    struct arena *arena = job->arena;
    struct text lines = {.arena = arena};
    const char *rate = "";
    add_first_line(&lines, job, row, time_fields(arena, samples));
    if (row->rate_unit) {
        add_figure(&lines, job, row,
                   (struct figure){"throughput", row->work / samples->median, row->rate_unit, "higher"});
        rate = arena_printf(arena, "%.4g %s", row->work / samples->median, row->rate_unit);
    }
    if (row->bytes > 0)
        add_figure(&lines, job, row,
                   (struct figure){"bandwidth", row->bytes / 1e9 / samples->median, "GB/s", "higher"});
    if (samples->clock_hz > 0)
        add_figure(&lines, job, row, (struct figure){"clock", samples->clock_hz / 1e6, "MHz", "higher"});
    EACH (figure, &row->figures)
        add_figure(&lines, job, row, *figure);
    int result = append(report, &lines, err);
    print_row(report, job, row,
              arena_printf(arena, "%10.4g %6.1f%% %16s %8zu  %-12s %s%s", samples->median * 1e3,
                           samples->uncertainty * 100, rate, samples->count,
                           stop_reason_name(samples->stopped), check_text(verdict),
                           clock_text(arena, samples)));
    return result;
}

int report_unmeasured(struct report *report, const struct job *job, const struct row *row, const char *status,
                      const char *reason, struct error *err) {
    struct arena *arena = job->arena;
    struct text lines = {.arena = arena};
    add_line(&lines, job, row,
             arena_printf(arena, "\"status\":\"%s\",\"reason\":%s", status, json_string(arena, reason)));
    int result = append(report, &lines, err);
    print_row(report, job, row, arena_printf(arena, "%s: %s", status, reason));
    return result;
}

static void print_lines(const struct strings *lines) {
    EACH (line, lines)
        puts(*line);
    fflush(stdout);
}

int report_conclusion(struct report *report, const struct job *job, const struct conclusion *conclusion,
                      struct error *err) {
    struct text lines = {.arena = job->arena};
    for (size_t i = 0; i < job->rows.count; i++)
        EACH (figure, &conclusion->figures[i])
            add_figure(&lines, job, &job->rows.items[i], *figure);
    if (conclusion->outcome.name)
        add_first_line(&lines, job, &conclusion->outcome,
                       arena_printf(job->arena, "\"metric\":\"time\",\"value\":%.6g,\"unit\":\"ms\"",
                                    conclusion->outcome_seconds * 1e3));
    int result = append(report, &lines, err);
    print_lines(&conclusion->lines);
    return result;
}

void report_notes(const struct job *job) {
    print_lines(&job->notes);
}

void report_checked(const struct job *job, const struct row *row, const struct verdict *verdict) {
    const char *reason = verdict_reason(verdict);
    printf("%s %s %s %s\n", row->name, case_text(job, row), reason ? "incorrect:" : "ok: error",
           reason ? reason : check_text(verdict));
    fflush(stdout);
}

void report_not_checked(const struct job *job, const struct row *row) {
    printf("%s %s skipped: %s\n", row->name, case_text(job, row), row->skipped);
}
