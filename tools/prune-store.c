#include "actions/outputs.h"
#include "base/clock.h"
#include "base/program.h"
#include "store/store.h"

struct settings {
    struct store_address store;
    struct store_cutoff cutoff;
    bool remove, dry_run;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(store), "a git URL or a path"),
    {"keep-months", "N", OPTION_COUNT, AT(cutoff.keep_months), "keep the latest month and the N before it"},
    {"before", "YYYY-MM", OPTION_TEXT, AT(cutoff.before), "instead, keep this month and those after it"},
    {"delete", NULL, OPTION_FLAG, AT(remove), "remove the other months"},
    {"dry-run", NULL, OPTION_FLAG, AT(dry_run), "only list them (the default)"},
};

static const struct command_spec command = {
    "prune-store",
    "--store STORE --keep-months N [--delete]\n--store STORE --before YYYY-MM [--delete]",
    "Lists the store's old months, each with its commit, and with --delete removes them.\n"
    "It removes only their refs: git gc then frees the space.",
    options,
    COUNT_OF(options),
    "The token comes from KERNLAP_STORE_TOKEN.\n\n"
    "Exit status: 0 done, 2 bad input, 3 a disk, network or store fault.",
};

static int check_settings(struct arena *arena, const struct settings *settings, struct error *err) {
    const char *before = settings->cutoff.before;
    int64_t date;
    if (!settings->store.location || !before == !settings->cutoff.keep_months)
        return fail_input(err,
                          "name a --store, and either --keep-months or --before; see prune-store --help");
    if (settings->remove && settings->dry_run)
        return fail_input(err, "--delete and --dry-run contradict each other");
    if (before && date_parse(&date, arena_printf(arena, "%s-01", before), err))
        return fail_input(err, "--before: \"%s\" is not a month such as 2025-01", before);
    return 0;
}

static void print_month(const struct old_month *month, const char *verb) {
    printf("%s %s: %zu run%s, commit %s\n", verb, month->name, month->runs, plural(month->runs),
           month->commit);
}

static int prune(struct arena *arena, const struct settings *settings, struct error *err) {
    struct store_pruning pruning;
    if (check_settings(arena, settings, err))
        return -1;
    int result = store_prune(arena, &settings->store, settings->cutoff, settings->remove, &pruning, err);
    EACH (month, &pruning)
        if (month->fate == MONTH_REMOVED)
            print_month(month, "removed");
        else if (month->fate == MONTH_ADDED_TO)
            say("note: %s is kept, as an upload has just added to it", month->name);
        else if (result == 0)
            print_month(month, "would remove");
    if (result)
        return -1;
    fflush(stdout);
    say("kept %zu newer month%s; %s", pruning.newer_months, plural(pruning.newer_months),
        !pruning.count      ? "there is nothing to remove"
        : !settings->remove ? "nothing was removed without --delete"
        : pruning.at_path   ? "git gc in the store frees the space"
                            : "the server frees the space when it next collects garbage");
    return EXIT_FINE;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(prune(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
