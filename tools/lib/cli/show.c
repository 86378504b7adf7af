#include "cli/subcommands.h"

#include <stdio.h>

#include "flow/defaults.h"
#include "flow/show.h"

struct settings {
    struct show_request request;
    struct strings rows;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(request.store), "a path or a git URL (default: the one that kernlap run uses)"),
    {"suite", "NAME", OPTION_TEXT, AT(request.suite), "only this suite"},
    {"platform", "NAME", OPTION_TEXT, AT(request.platform), "only this platform"},
    {"param", "NAME=VALUE", OPTION_REPEATED, AT(request.params),
     "only rows with this param; may be repeated"},
    {"metrics", "A,B", OPTION_NAMES, AT(request.policy.metrics), "these, and not each row's first"},
};

static const struct command_spec command = {
    "kernlap show",
    "[ROW] [options]",
    "Prints the stored history: a line for each series, or one row's plot and changes.",
    options,
    COUNT_OF(options),
    "Exit status: 0 fine, 2 bad input, 3 a disk or store fault.",
};

static int show(struct arena *arena, void *context, struct error *err) {
    struct settings *settings = context;
    struct project project;
    const char *text;
    if (settings->rows.count > 1)
        return fail_input(err, "name one row, in quotes if it has spaces; --param NAME=VALUE narrows it");
    if (project_find(arena, &project, err))
        return -1;
    settings->request.row = settings->rows.count ? settings->rows.items[0] : NULL;
    settings->request.store = project_store(arena, &project, settings->request.store);
    if (show_history(arena, &text, &settings->request, err))
        return -1;
    fputs(text, stdout);
    return EXIT_FINE;
}

static int start(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.rows, show);
}

const struct subcommand show_subcommand = {&command, start};
