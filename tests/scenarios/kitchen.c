/* A program with subcommands, each of which prints what it was given. */
#include "base/program.h"

struct settings {
    int heat;
    struct strings spices, files;
    const char *shelf;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"heat", "LEVEL", OPTION_CHOICE, AT(heat), "the cook's [own] choice: a\\b",
     .choices = CHOICES("low", "high")},
    {"spices", "A,B", OPTION_NAMES, AT(spices), "what to add", .choices = CHOICES("salt", "pepper")},
    {"shelf", "DIR", OPTION_TEXT, AT(shelf), ".where to put it", .takes = TAKES_FOLDER},
};

static const struct command_spec overview = {"kitchen", "COMMAND [options]", "Makes meals. Start with boil."};
static const struct command_spec boil_command = {
    "kitchen boil", "FILE...",         "Boils files\nUntil they are done.",
    options,        COUNT_OF(options), .takes_files = true};
static const struct command_spec rest_command = {"kitchen rest", "[options]", "Does nothing."};

static int print_settings(struct arena *arena, void *context, struct error *err) {
    (void)err;
    const struct settings *settings = context;
    printf("%d %s %s\n", settings->heat, strings_join(arena, &settings->spices, "+"),
           strings_join(arena, &settings->files, "+"));
    return settings->files.count ? EXIT_FINE : EXIT_VERDICT;
}

static int boil(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&boil_command, argc, argv, &settings, &settings.files, print_settings);
}

static int rest(int argc, char **argv) {
    return program_run(&rest_command, argc, argv, &(struct settings){0}, NULL, print_settings);
}

int main(int argc, char **argv) {
    static const struct subcommand subcommands[] = {{&boil_command, boil}, {&rest_command, rest}};
    return program_dispatch(&overview, subcommands, COUNT_OF(subcommands), argc, argv);
}
