#include "cli/subcommands.h"

#include "flow/curation.h"
#include "flow/defaults.h"

struct settings {
    struct discard_request request;
    struct strings runs;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(request.store), DEFAULT_STORE_HELP),
    {"reason", "TEXT", OPTION_TEXT, AT(request.reason), "what was wrong with the run"},
    {"commit", "SHA", OPTION_TEXT, AT(request.commit), "which run, if those of several commits have its id"},
    {"undo", NULL, OPTION_FLAG, AT(request.undo), "make the run a baseline again"},
};

static const struct command_spec command = {
    "kernlap discard",
    "RUN --reason TEXT [options]\nRUN --undo [options]",
    "Takes a bad run out of every baseline. It stays in the store, as a trial does.",
    options,
    COUNT_OF(options),
    STORE_STATUSES,
};

static int discard(struct arena *arena, void *context, struct error *err) {
    struct settings *settings = context;
    struct discard_request *request = &settings->request;
    struct project project;
    if (settings->runs.count != 1)
        return fail_input(err, "name one run, by the id that reports and the dashboard give it");
    if (!request->reason && !request->undo)
        return fail_input(err, "say what was wrong with the run, with --reason TEXT");
    if (project_find(arena, &project, err))
        return -1;
    request->run = settings->runs.items[0];
    request->store = project_store(arena, &project, request->store);
    return curation_discard(arena, request, err);
}

static int start(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.runs, discard);
}

const struct subcommand discard_subcommand = {&command, start};
