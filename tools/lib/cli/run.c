#include "cli/subcommands.h"

#include "flow/night.h"
#include "flow/verdicts.h"

struct settings {
    struct night_request request;
    enum report_format format;
    const char *report;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(request.plan.store),
                  "a path or a git URL (default: this project's, in ~/.local/share/kernlap)"),
    SELECTION_OPTIONS(AT(request.plan.selection)),
    {"only-lacking", NULL, OPTION_FLAG, AT(request.plan.only_lacking),
     "only the units whose latest run lacks rows"},
    {"env", "K=V", OPTION_REPEATED, AT(request.plan.env),
     "override a variable, which makes the run a trial; may be repeated"},
    {"trial", NULL, OPTION_FLAG, AT(request.plan.trial), "keep the run, but never as a baseline"},
    {"run", "ID", OPTION_TEXT, AT(request.plan.run), "the run's id (default: a new one)"},
    {"spread", NULL, OPTION_FLAG, AT(request.spread), "run a unit on each visible GPU at once"},
    {"deadline", "TIME", OPTION_DURATION, AT(request.deadline_seconds),
     "stop measuring after this long, such as 2h"},
    {"no-confirm", NULL, OPTION_FLAG, AT(request.inquiry.no_confirm),
     "judge by history alone, and build no older commit"},
    INQUIRY_OPTIONS(AT(request.inquiry)),
    GATE_OPTIONS(AT(request.gate)),
    ISSUES_OPTION(AT(request.issues)),
    REPORT_FORMAT_OPTION(AT(format)),
    {"report", "FILE", OPTION_TEXT, AT(report), "also write the report there, as Markdown",
     .takes = TAKES_FILE},
};

static const struct command_spec command = {
    "kernlap run",
    "[SUITE...] [options]",
    "Measures a suite here, stores the run, and judges it against earlier ones.\n"
    "A suspected slowdown is measured in pairs against an older commit, and then bisected.\n"
    "With no SUITE it uses " DEFAULT_SUITE ". It also builds the dashboard.",
    options,
    COUNT_OF(options),
    VERDICT_STATUSES,
    .takes_files = true,
};

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct project project;
    struct night night;
    if (project_find(arena, &project, err))
        return -1;
    const char *report = project_absolute(arena, &project, settings->report);
    if (night_run(arena, &night, &project, settings->request, err))
        return -1;
    int status = verdicts_tell(arena, &night.judgement, settings->format, report, err);
    if (night.judgement.counts[VERDICT_BROKEN])
        say("The logs: %s", night.logs);
    if (night.dashboard)
        say("The dashboard: %s", night.dashboard);
    return status;
}

static int start(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.request.plan.suites, run);
}

const struct subcommand run_subcommand = {&command, start};
