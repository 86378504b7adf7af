#include "cli/subcommands.h"

#include "flow/diff.h"
#include "flow/verdicts.h"
#include "judge/pair_test.h"
#include "run/side_trees.h"

struct settings {
    struct diff_request request;
    enum report_format format;
    const char *report;
};

#define AT(member) offsetof(struct settings, member)
/* clang-format off */
#define SHARED_OPTIONS \
    {"setup", "SCRIPT", OPTION_TEXT, AT(request.setup), "how to build each side, in place of the suite's setup"}, \
    {"carry", "PATH", OPTION_REPEATED, AT(request.carry), \
     "give both sides your copy of this, in place of the suite's carry; may be repeated", .takes = TAKES_FILE}, \
    SELECTION_OPTIONS(AT(request.plan.selection)), \
    {"pairs", "N", OPTION_COUNT, AT(request.plan.pairs), "the most pairs for a unit"}, \
    {"deadline", "TIME", OPTION_DURATION, AT(request.deadline_seconds), \
     "stop measuring after this long, such as 10m"}, \
    GATE_OPTIONS(AT(request.gate)), \
    REPORT_FORMAT_OPTION(AT(format)), \
    {"report", "FILE", OPTION_TEXT, AT(report), "also write the report there, as Markdown", .takes = TAKES_FILE}
/* clang-format on */

static const struct option_spec diff_options[] = {
    {"base", "REV", OPTION_TEXT, AT(request.base), "default: where the head forked from the default branch"},
    {"head", "REV", OPTION_TEXT, AT(request.head), "default: the working tree, with its uncommitted changes"},
    SHARED_OPTIONS,
};

static const struct option_spec bisect_options[] = {
    {"good", "REV", OPTION_TEXT, AT(request.base), "a commit from before the slowdown"},
    {"bad", "REV", OPTION_TEXT, AT(request.head), "a commit that has it (default: HEAD)"},
    SHARED_OPTIONS,
};

static const struct command_spec diff_command = {
    "kernlap diff",
    "[SUITE...] [options]\n[options] -- COMMAND...",
    "Says whether the working tree, or a commit, is slower than another commit.\n"
    "Both are built away from your checkout, in folders that are kept for the next time, and are\n"
    "measured in turn. With no SUITE and no COMMAND it uses " DEFAULT_SUITE ". A COMMAND that reports\n"
    "nothing is timed whole.",
    diff_options,
    COUNT_OF(diff_options),
    VERDICT_STATUSES,
    .takes_files = true,
};

static const struct command_spec bisect_command = {
    "kernlap bisect",
    "[SUITE...] --good REV [--bad REV] [options]\n--good REV [--bad REV] [options] -- COMMAND...",
    "Finds the commits that made a benchmark slower, or broke it.\n"
    "It first measures the two commits as kernlap diff does. Then it searches the first parents\n"
    "between them, and checks each culprit against its parent on fresh builds.",
    bisect_options,
    COUNT_OF(bisect_options),
    VERDICT_STATUSES,
    .takes_files = true,
};

static int diff(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct judgement judgement = {.arena = arena};
    struct project project;
    const char *logs;
    if (project_find(arena, &project, err))
        return -1;
    const char *report = project_absolute(arena, &project, settings->report);
    if (diff_run(arena, &judgement, &logs, &project, settings->request, err))
        return -1;
    int status = verdicts_tell(arena, &judgement, settings->format, report, err);
    if (judgement.counts[VERDICT_BROKEN])
        say("A side has no file that git ignores, unless its setup makes it. Yours are in $" CHECKOUT_VARIABLE
            ".");
    if (judgement.counts[VERDICT_BROKEN] || judgement.counts[VERDICT_NEW])
        say("The logs: %s", logs);
    return status;
}

static int bisect(struct arena *arena, void *context, struct error *err) {
    struct diff_request *request = &((struct settings *)context)->request;
    if (!request->base)
        return fail_input(err, "name a commit from before the slowdown with --good REV");
    request->bisects = true;
    request->head = request->head ? request->head : "HEAD";
    request->plan.pairs = request->plan.pairs ? request->plan.pairs : DEFAULT_MOST_PAIRS;
    return diff(arena, context, err);
}

static int start_diff(int argc, char **argv) {
    struct settings settings = {.request.command = split_off_command(&argc, argv)};
    return program_run(&diff_command, argc, argv, &settings, &settings.request.plan.suites, diff);
}

static int start_bisect(int argc, char **argv) {
    struct settings settings = {.request.command = split_off_command(&argc, argv)};
    return program_run(&bisect_command, argc, argv, &settings, &settings.request.plan.suites, bisect);
}

const struct subcommand diff_subcommand = {&diff_command, start_diff};
const struct subcommand bisect_subcommand = {&bisect_command, start_bisect};
