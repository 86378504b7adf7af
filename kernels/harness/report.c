#include "harness/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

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

static void add_line(struct text *lines, const struct job *job, const struct row *row, const char *fields) {
    struct arena *arena = job->arena;
    text_add(lines, arena_printf(arena, "{\"row\":%s,%s,\"device\":%s}\n", json_string(arena, row->name),
                                 fields, json_string(arena, job->device->model)));
}

static const char *time_fields(struct arena *arena, const struct samples *samples) {
    struct strings milliseconds = {0};
    for (size_t i = 0; i < samples->count; i++)
        LIST_PUSH(arena, &milliseconds, arena_printf(arena, "%.6g", samples->seconds[i] * 1e3));
    return arena_printf(arena, "\"metric\":\"time\",\"samples\":[%s],\"unit\":\"ms\",\"stopped\":\"%s\"",
                        strings_join(arena, &milliseconds, ","), stop_reason_name(samples->stopped));
}

static const char *throughput_fields(struct arena *arena, const struct row *row, double seconds) {
    return arena_printf(arena, "\"metric\":\"throughput\",\"value\":%.6g,\"unit\":%s,\"better\":\"higher\"",
                        row->work / seconds, json_string(arena, row->rate_unit));
}

static const char *check_text(const struct verdict *verdict) {
    return arena_printf(verdict->arena, "%.1e%s%s", verdict->worst_error, verdict->coverage ? " on " : "",
                        verdict->coverage ? verdict->coverage : "");
}

static void print_row(struct report *report, const struct job *job, const struct row *row,
                      const char *cells) {
    if (!report->has_heading)
        printf("%s (%s)\n%-24s %-22s %10s %7s %16s %8s  %-12s %s\n", job->device->model, job->device->setup,
               "row", "shape", "median ms", "+/-", "throughput", "samples", "stopped", "error");
    report->has_heading = true;
    printf("%-24s %-22s %s\n", row->name, job->label, cells);
    fflush(stdout);
}

int report_measured(struct report *report, const struct job *job, const struct row *row,
                    const struct verdict *verdict, const struct samples *samples, struct error *err) {
    struct arena *arena = job->arena;
    struct text lines = {.arena = arena};
    const char *rate = "";
    add_line(&lines, job, row, time_fields(arena, samples));
    if (row->rate_unit) {
        add_line(&lines, job, row, throughput_fields(arena, row, samples->median));
        rate = arena_printf(arena, "%.4g %s", row->work / samples->median, row->rate_unit);
    }
    int result = append(report, &lines, err);
    print_row(report, job, row,
              arena_printf(arena, "%10.4g %6.1f%% %16s %8zu  %-12s %s", samples->median * 1e3,
                           samples->uncertainty * 100, rate, samples->count,
                           stop_reason_name(samples->stopped), check_text(verdict)));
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

void report_checked(const struct job *job, const struct row *row, const struct verdict *verdict) {
    const char *reason = verdict_reason(verdict);
    printf("%s %s %s %s\n", row->name, job->label, reason ? "incorrect:" : "ok: error",
           reason ? reason : check_text(verdict));
}
