/* Profiler traces, and the summaries of aorta's sweeps. */
#include "../properties.h"
#include "formats/formats.h"
#include "sweep_report/reports.h"
#include "targets.h"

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

/* The parts are two summaries, of which the later overrides. */
void fuzz_aorta(struct trial *trial) {
    trial_file(trial, "nccl_thread_sweep_summary_1.txt");
    trial_file(trial, "nccl_thread_sweep_summary_2.txt");
    require_reports(trial, trial_path(trial, ""));
}
