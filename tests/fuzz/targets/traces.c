/* Profiler traces, and the summaries of aorta's sweeps. */
#include "../properties.h"
#include "formats/formats.h"
#include "sweep_report/reports.h"
#include "targets.h"
#include "trace/json_mend.h"

static void require_reports(struct trial *trial, const char *path) {
    struct sweep sweep;
    struct sweep_source source = {.paths = {&path, 1, 1}};
    if (refused(trial, sweep_load(trial->arena, &sweep, &source, BY_RANGE, &trial->err), path))
        return;
    struct survey survey = survey_of(trial->arena, &sweep, &sweep, 5, BY_RANGE);
    trace_report *const reports[] = {trace_report_text, trace_report_markdown, trace_report_csv,
                                     trace_report_html};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *report = reports[i](trial->arena, &survey);
        REQUIRE_THAT(text_is_utf8(report), report);
    }
    require_json(trace_report_json(trial->arena, &survey));
    survey = survey_of(trial->arena, &sweep, NULL, 5, BY_RANGE);
    struct text rows = {.arena = trial->arena};
    text_add(&rows, trace_report_rows(trial->arena, &survey));
    if (rows.length)
        REQUIRE_SUCCESS(trial, formats_read_runs(trial->arena, &(struct records){0},
                                                 trial_write(trial, "rows", &rows), NULL,
                                                 &(struct read_report){0}, &trial->err));
}

void fuzz_trace(struct trial *trial) {
    require_reports(trial, trial_file(trial, "trace.json"));
}

/* What is mended must be valid, or the parser that it is given to would stop again. */
void fuzz_trace_event(struct trial *trial) {
    struct text event = trial_part(trial), mended = {.arena = trial->arena};
    const char *start = text_string(&event);
    if (!json_mend_object(&mended, start, start + event.length))
        return;
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool is_valid =
        yajl_parse(parser, (const unsigned char *)mended.bytes, mended.length) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    REQUIRE_THAT(is_valid, mended.bytes);
}

/* The parts are two summaries, of which the later overrides. */
void fuzz_aorta(struct trial *trial) {
    trial_file(trial, "nccl_thread_sweep_summary_1.txt");
    trial_file(trial, "nccl_thread_sweep_summary_2.txt");
    require_reports(trial, trial_path(trial, ""));
}
