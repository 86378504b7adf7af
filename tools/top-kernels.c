#include <limits.h>

#include "actions/outputs.h"
#include "base/program.h"
#include "sweep_report/reports.h"

enum { USUAL_TOP = 5 };

/* In the order of the choices of --format. */
static trace_report *const reports[] = {trace_report_text, trace_report_json, trace_report_markdown,
                                        trace_report_csv,  trace_report_rows, trace_report_html};

struct settings {
    struct sweep_source head, base;
    const char *results;
    enum ranking ranking;
    int top, format;
    bool summary;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"top", "K", OPTION_COUNT, AT(top), "how many matmuls to list (default 5; for rows, all)"},
    {"by", "ORDER", OPTION_CHOICE, AT(ranking), "default: range, the slowest call less the fastest",
     .choices = CHOICES("range", "total")},
    {"format", "F", OPTION_CHOICE, AT(format), "default: text",
     .choices = CHOICES("text", "json", "markdown", "csv", "rows", "html")},
    {"plan", "PLAN", OPTION_TEXT, AT(head.plan), "the plan of a results folder, which names every cell",
     .takes = TAKES_FILE},
    {"results", "DIR", OPTION_TEXT, AT(results), "a results folder; the same as naming it without the option",
     .takes = TAKES_FOLDER},
    {"suite", "A,B", OPTION_NAMES, AT(head.suites),
     "the plan's suites to report (default: those with traces)"},
    {"base", "PATH", OPTION_REPEATED, AT(base.paths), "a trace or sweep to compare with; may be repeated",
     .takes = TAKES_FILE},
    {"base-plan", "PLAN", OPTION_TEXT, AT(base.plan), "the plan of --base", .takes = TAKES_FILE},
    {"cpu", NULL, OPTION_FLAG, AT(head.on_cpu),
     "where a trace has no device work, time its operators instead"},
    {"summary", NULL, OPTION_FLAG, AT(summary), "in a workflow, also add the Markdown to the step's summary"},
};

static const struct command_spec command = {
    "top-kernels",
    "TRACE_OR_FOLDER... [--top 5] [--by range|total] [--format F] [--base PATH]\n"
    "--plan PLAN --results DIR [--base-plan PLAN --base DIR] [--format F]",
    "Finds the matmuls in PyTorch profiler traces, and compares them between the cells of a sweep.",
    options,
    COUNT_OF(options),
    "A folder may hold traces (*.json, *.json.gz), a sweep in aorta's layout, or the results of units that\n"
    "left traces in $KERNLAP_FILES. Large traces are sorted by way of $TMPDIR.\n\n"
    "Exit status: 0 fine, 1 a cell failed or is missing, 2 bad input, such as a truncated trace.",
    .takes_files = true,
};

static int check_settings(const struct settings *settings, struct error *err) {
    if (!settings->head.paths.count)
        return fail_input(err, "name a trace or a folder; see top-kernels --help");
    if (settings->head.suites.count && !settings->head.plan)
        return fail_input(err, "--suite needs --plan");
    if (settings->base.plan && !settings->base.paths.count)
        return fail_input(err, "--base-plan needs --base");
    if (settings->base.paths.count && reports[settings->format] == trace_report_rows)
        return fail_input(err, "a rows file holds one run; leave out --base");
    return 0;
}

static int load(struct arena *arena, struct sweep *sweep, const struct sweep_source *source,
                enum ranking ranking, struct error *err) {
    if (sweep_load(arena, sweep, source, ranking, err))
        return -1;
    say_warnings(&sweep->warnings);
    return 0;
}

static int conclude(struct arena *arena, const struct survey *survey) {
    struct strings problems = survey_problems(arena, survey);
    const struct strings *base_faults = survey->base ? &survey->base->faults : &(struct strings){0};
    EACH (fault, base_faults)
        LIST_PUSH(arena, &problems, *fault);
    EACH (problem, &problems)
        say("%s: %s", command.name, *problem);
    actions_annotate_errors(&problems);
    if (survey->head->faults.count || base_faults->count)
        return EXIT_BAD_INPUT;
    return problems.count ? EXIT_VERDICT : EXIT_FINE;
}

static int analyse(struct arena *arena, struct settings *settings, struct error *err) {
    enum ranking ranking = settings->ranking;
    bool has_base = settings->base.paths.count > 0;
    trace_report *report = reports[settings->format];
    struct sweep head, base;
    if (settings->results)
        LIST_PUSH(arena, &settings->head.paths, settings->results);
    settings->base.on_cpu = settings->head.on_cpu;
    if (settings->base.plan)
        settings->base.suites = settings->head.suites;
    if (check_settings(settings, err) || load(arena, &head, &settings->head, ranking, err) ||
        (has_base && load(arena, &base, &settings->base, ranking, err)))
        return -1;
    /* With other cells, or a base, there is still a report to write, in which this one shows as failed. */
    if (head.faults.count && head.cells.count == 1 && !has_base)
        return fail_input(err, "%s", head.faults.items[0]);
    struct survey survey = survey_of(arena, &head, has_base ? &base : NULL,
                                     settings->top ? (size_t)settings->top : USUAL_TOP, ranking);
    if (settings->summary && actions_add_summary(arena, trace_report_markdown(arena, &survey), err))
        return -1;
    if (report == trace_report_rows && !settings->top) /* a row that left the top would look lost to a gate */
        survey.top = INT_MAX;
    fputs(report(arena, &survey), stdout);
    return conclude(arena, &survey);
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(analyse(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.head.paths, run);
}
