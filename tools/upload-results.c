#include "actions/outputs.h"
#include "base/program.h"
#include "flow/verdicts.h"
#include "formats/formats.h"
#include "judge/coverage.h"
#include "net/endpoint.h"
#include "results/results.h"
#include "store/store.h"

struct settings {
    const char *plan, *results, *rows, *post, *comment;
    struct comment_target target;
    struct read_options read;
    struct store_address store;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    RESULTS_OPTIONS(settings),
    {"rows", "FILE", OPTION_TEXT, AT(rows),
     "import the runs of a file instead: rows, data.js or any other format", .takes = TAKES_FILE},
    READ_OPTIONS(settings),
    STORE_OPTIONS(AT(store), "a git URL, or a path, where a bare repository is made if need be"),
    {"post", "URL", OPTION_TEXT, AT(post), "also, or only, send each run's rows to this HTTP endpoint"},
    {"comment", "REPORT.md", OPTION_TEXT, AT(comment),
     "instead, keep this report in one comment on the pull request", .takes = TAKES_FILE},
    {"comment-key", "NAME", OPTION_TEXT, AT(target.key), "gives a second report a comment of its own"},
    {"pull-request", "N", OPTION_COUNT, AT(target.pull_request), "its number (default: the workflow's)"},
};

static const struct command_spec command = {
    "upload-results",
    "--plan PLAN --results DIR [--store STORE] [--post URL]\n--rows FILE [--store STORE] [--post "
    "URL]\n--comment REPORT.md",
    "Keeps a run in the store, with its failures and missing rows. Uploading it again changes\n"
    "nothing, and a later attempt adds to it.",
    options,
    COUNT_OF(options),
    "Tokens come from KERNLAP_STORE_TOKEN, KERNLAP_POST_TOKEN and, for a comment, GITHUB_TOKEN.\n\n"
    "Exit status: 0 kept (whatever the run's own verdict), 2 bad input, 3 a disk, network or store fault.",
};

static int import(struct arena *arena, struct records *runs, const struct settings *settings,
                  struct error *err) {
    struct read_report report = {0};
    if (formats_read_runs(arena, runs, settings->rows, &settings->read, &report, err))
        return -1;
    say_warnings(&report.warnings);
    const struct row *first = &runs->items[0].imported.items[0];
    if (!first->suite || !first->platform)
        say("note: these rows have no %s, so planned runs will not continue their series; --as-suite and "
            "--as-platform give them one",
            first->suite ? "platform" : "suite");
    return 0;
}

static int load(struct arena *arena, struct records *runs, const struct settings *settings,
                struct error *err) {
    struct record record;
    if (settings->rows ? settings->plan || settings->results : !settings->plan || !settings->results)
        return fail_input(err,
                          "name either --plan PLAN --results DIR, or --rows FILE; see upload-results --help");
    if (!settings->store.location && !settings->post)
        return fail_input(err, "say where to, with --store STORE or --post URL");
    if (settings->rows)
        return import(arena, runs, settings, err);
    if (read_options_given(&settings->read) || row_filter_given(&settings->read.filter))
        return fail_input(err, "the options for reading a file need --rows FILE; a run is stored whole");
    if (results_open_planned(arena, &record, settings->plan, settings->results, err))
        return -1;
    if (record.outcomes.count)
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

static int store_runs(struct arena *arena, const struct records *runs, const struct settings *settings,
                      struct error *err) {
    struct store_changes changes;
    if (store_add(&settings->store, runs, &changes, err))
        return -1;
    if (settings->rows)
        say("imported %zu run%s: %zu new, %zu added to, %zu already there", runs->count, plural(runs->count),
            changes.added, changes.extended, changes.unchanged);
    else
        describe(arena, &runs->items[0], &changes);
    return 0;
}

static int post_runs(const struct records *runs, const struct endpoint *endpoint, struct error *err) {
    EACH (record, runs)
        if (endpoint_send(endpoint, record, err))
            return fail_within(err, "run %s was not posted", record->run.id);
    say("posted %zu run%s", runs->count, plural(runs->count));
    return 0;
}

/* Each destination is tried whatever becomes of the other. */
static int upload(struct arena *arena, const struct settings *settings, struct error *err) {
    struct records runs = {0};
    struct endpoint endpoint;
    struct error post_fault;
    if (load(arena, &runs, settings, err))
        return -1;
    if (!runs.count) {
        say("the plan is empty, so there is nothing to keep");
        return EXIT_FINE;
    }
    int stored = settings->store.location ? store_runs(arena, &runs, settings, err) : 0;
    if (!settings->post || (endpoint_prepare(arena, &endpoint, settings->post, &post_fault) == 0 &&
                            post_runs(&runs, &endpoint, &post_fault) == 0))
        return stored;
    if (stored)
        error_prefix(&post_fault, "%s; and --post", err->message);
    else
        error_prefix(&post_fault, "--post");
    *err = post_fault;
    return -1;
}

static int comment(struct arena *arena, const struct settings *settings, struct error *err) {
    if (settings->plan || settings->results || settings->rows || settings->post || settings->store.location)
        return fail_input(err, "--comment stores nothing; upload the run with a command of its own");
    return verdicts_comment(arena, settings->comment, settings->target, err);
}

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    if (!settings->comment && (settings->target.key || settings->target.pull_request))
        return fail_input(err, "--comment-key and --pull-request go with --comment");
    return actions_annotate_failure(
        settings->comment ? comment(arena, settings, err) : upload(arena, settings, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
