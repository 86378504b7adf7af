#include "cli/subcommands.h"

#include "flow/curation.h"
#include "flow/defaults.h"

#define AT(member) offsetof(struct retire_request, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(store), DEFAULT_STORE_HELP),
    {"platform", "NAME", OPTION_TEXT, AT(platform), "this platform"},
    {"suite", "NAME", OPTION_TEXT, AT(suite), "this suite; with --platform, only there"},
    {"undo", NULL, OPTION_FLAG, AT(undo), "expect it again"},
};

static const struct command_spec command = {
    "kernlap retire",
    "(--platform NAME | --suite NAME) [options]",
    "Says that a platform or a suite will not run again, so that it is no longer overdue.",
    options,
    COUNT_OF(options),
    STORE_STATUSES,
};

static int retire(struct arena *arena, void *context, struct error *err) {
    struct retire_request *request = context;
    struct project project;
    if (!request->platform && !request->suite)
        return fail_input(err, "say what to retire, with --platform NAME or --suite NAME");
    if (project_find(arena, &project, err))
        return -1;
    request->store = project_store(arena, &project, request->store);
    return curation_retire(arena, request, err);
}

static int start(int argc, char **argv) {
    struct retire_request request = {0};
    return program_run(&command, argc, argv, &request, NULL, retire);
}

const struct subcommand retire_subcommand = {&command, start};
