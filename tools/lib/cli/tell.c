#include "cli/subcommands.h"

#include "flow/defaults.h"
#include "flow/telling.h"
#include "net/url.h"
#include "notify/webhook.h"

#define AT(member) offsetof(struct telling_request, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(store), DEFAULT_STORE_HELP),
    ISSUES_OPTION(AT(issues)),
};

static const struct command_spec command = {
    "kernlap tell",
    "[--issues] [options]",
    "Tells people of the slowdowns and broken rows in a store, and of their end.\n"
    "It posts to the Slack-compatible webhook in $" WEBHOOK_VARIABLE
    ", if that is set. Nothing is told twice.",
    options,
    COUNT_OF(options),
    "--issues needs GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN.\n\n"
    "Exit status: 0, also after a warning that something is left for the next run; 2 bad input.",
};

static int tell(struct arena *arena, void *context, struct error *err) {
    struct telling_request *request = context;
    struct project project;
    if (!request->issues && !network_secret(arena, WEBHOOK_VARIABLE))
        return fail_input(err, "there is nobody to tell; give --issues, or set $" WEBHOOK_VARIABLE);
    if (!request->store.location) {
        if (project_find(arena, &project, err))
            return -1;
        request->store = project_store(arena, &project, request->store);
    }
    telling_run(arena, request);
    return EXIT_FINE;
}

static int start(int argc, char **argv) {
    struct telling_request request = {0};
    return program_run(&command, argc, argv, &request, NULL, tell);
}

const struct subcommand tell_subcommand = {&command, start};
