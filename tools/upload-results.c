#include "base/program.h"
#include "judge/coverage.h"
#include "model/results.h"
#include "model/rows_file.h"
#include "store/store.h"

struct settings {
    const char *plan, *results, *rows;
    struct store_address store;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"plan", "PLAN", OPTION_TEXT, AT(plan), "the plan that compute-matrix wrote"},
    {"results", "DIR", OPTION_TEXT, AT(results), "the folder that holds the shards' results"},
    {"rows", "FILE", OPTION_TEXT, AT(rows), "import the runs of a rows file instead"},
    STORE_OPTIONS(settings, "a git repository's path; a bare one is made if it is absent"),
};

static const struct command_spec command = {
    "upload-results",
    "--plan PLAN --results DIR --store STORE\n--rows FILE --store STORE",
    "Keeps a run in the store, with its failures and missing rows. Uploading it again changes\n"
    "nothing, and a later attempt adds to it.",
    options,
    COUNT_OF(options),
    "Exit status: 0 stored (whatever the run's own verdict), 2 bad input, 3 a disk or store fault.",
};

static int load(struct arena *arena, struct records *runs, const struct settings *settings,
                struct error *err) {
    struct plan plan;
    struct record record;
    if (settings->rows ? settings->plan || settings->results : !settings->plan || !settings->results)
        return fail_input(err,
                          "name either --plan PLAN --results DIR, or --rows FILE; see upload-results --help");
    if (!settings->store.location)
        return fail_input(err, "name the store with --store STORE");
    if (settings->rows)
        return rows_file_import(arena, runs, settings->rows, err);
    if (plan_load(arena, &plan, settings->plan, err) ||
        results_open(arena, &record, &plan, settings->results, err))
        return -1;
    LIST_PUSH(arena, runs, record);
    return 0;
}

static void describe(struct arena *arena, const struct record *record, const struct store_changes *changes) {
    struct coverage coverage = coverage_of(arena, record);
    say("%s %srun %s; rows in this upload: %s",
        changes->added      ? "stored"
        : changes->extended ? "added to"
                            : "nothing new for",
        record->run.trial ? "trial " : "", record->run.id, status_tally(arena, coverage.counts));
}

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct records runs = {0};
    struct store_changes changes;
    if (load(arena, &runs, settings, err) || store_add(&settings->store, &runs, &changes, err))
        return -1;
    if (settings->rows)
        say("imported %zu run%s: %zu new, %zu added to, %zu already there", runs.count, plural(runs.count),
            changes.added, changes.extended, changes.unchanged);
    else
        describe(arena, &runs.items[0], &changes);
    return EXIT_FINE;
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
