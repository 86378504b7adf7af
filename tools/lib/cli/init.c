#include "cli/subcommands.h"

#include "init/init.h"

#define AT(member) offsetof(struct init_request, member)
static const struct option_spec options[] = {
    {"setup", "SCRIPT", OPTION_TEXT, AT(setup),
     "how to build the code (default: a guess for pip, CMake or Make)"},
    {"timed", NULL, OPTION_FLAG, AT(timed), "time the whole command, in place of reading what it reports"},
    {"uses", "OWNER/REPO@V", OPTION_TEXT, AT(uses),
     "the repository and version of kernlap that the workflows call"},
};

static const struct command_spec command = {
    "kernlap init",
    "[options] -- COMMAND...",
    "Runs a benchmark once, and writes a suite and workflows for it.\n"
    "The suite is " DEFAULT_SUITE ". No file is overwritten.",
    options,
    COUNT_OF(options),
    "Exit status: 0 written, 1 the command failed or reported nothing, 2 bad input, 3 a disk fault.",
};

struct strings split_off_command(int *argc, char **argv) {
    for (int i = 1; i < *argc; i++)
        if (text_equal(argv[i], "--")) {
            struct strings words = {(const char **)argv + i + 1, (size_t)(*argc - i - 1), 0};
            *argc = i;
            return words;
        }
    return (struct strings){0};
}

struct settings {
    struct init_request request;
    struct strings strays;
};

static int init(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct project project;
    if (settings->strays.count)
        return fail_input(err, "put -- before the command, as in `kernlap init -- %s`",
                          strings_join(arena, &settings->strays, " "));
    return project_find(arena, &project, err) ? -1 : init_run(arena, &project, &settings->request, err);
}

static int start(int argc, char **argv) {
    struct settings settings = {.request.command = split_off_command(&argc, argv)};
    return program_run(&command, argc, argv, &settings, &settings.strays, init);
}

const struct subcommand init_subcommand = {&command, start};
