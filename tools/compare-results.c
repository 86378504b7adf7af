#include <string.h>
#include <unistd.h>

#include "actions/matrix.h"
#include "actions/outputs.h"
#include "base/draft.h"
#include "base/program.h"
#include "flow/inquiry.h"
#include "flow/verdicts.h"
#include "report/reports.h"

struct settings {
    struct comparison_request request;
    struct read_options read;
    struct strings same_device;
    enum report_format format;
    const char *report;
    const char *nominate, *inquiry, *answers;
    struct inquiry_options inquiry_options;
    bool update_golden, replay;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"plan", "PLAN", OPTION_TEXT, AT(request.plan), "the head's plan", .takes = TAKES_FILE},
    {"results", "DIR", OPTION_TEXT, AT(request.results), "the folder that holds its results",
     .takes = TAKES_FOLDER},
    {"head", "FILE", OPTION_TEXT, AT(request.head), "or the head as a file, in any format",
     .takes = TAKES_FILE},
    {"base", "FILE", OPTION_TEXT, AT(request.base), "compare with another finished file",
     .takes = TAKES_FILE},
    {"golden", "FILE", OPTION_TEXT, AT(request.golden), "compare with reviewed values", .takes = TAKES_FILE},
    {"update-golden", NULL, OPTION_FLAG, AT(update_golden), "record the head's values there instead"},
    STORE_OPTIONS(AT(request.store), "compare with the earlier runs in this store"),
    {"keep", "STORE", OPTION_TEXT, AT(request.keep), "store a paired run there, with its verdicts",
     .takes = TAKES_FOLDER},
    {"history", "FILE", OPTION_TEXT, AT(request.history), "compare with the earlier runs in this file",
     .takes = TAKES_FILE},
    {"dry-run", NULL, OPTION_FLAG, AT(request.dry_run),
     "do not record in the store that a slowdown was told"},
    {"nominate", "DIR", OPTION_TEXT, AT(nominate),
     "if pairs should decide something first, write DIR/" INQUIRY_NAME " and give no verdict",
     .takes = TAKES_FOLDER},
    INQUIRY_OPTIONS(AT(inquiry_options)),
    {"inquiry", "FILE", OPTION_TEXT, AT(inquiry), "give the verdict that --nominate put off",
     .takes = TAKES_FILE},
    {"answers", "DIR", OPTION_TEXT, AT(answers), "by what run-shard --inquiry left there",
     .takes = TAKES_FOLDER},
    {"replay", NULL, OPTION_FLAG, AT(replay), "list what the gate would have said of every past run"},
    {"fleet", NULL, OPTION_FLAG, AT(request.fleet), "compare nodes with each other, or with --golden"},
    {"rules", "FILE", OPTION_TEXT, AT(request.rules), "judge the fleet by SuperBench's rules",
     .takes = TAKES_FILE},
    {"threshold", "3%", OPTION_PERCENT, AT(request.policy.threshold),
     "the change that counts (default 3%; 10% with --golden)"},
    {"stale-threshold", "20%", OPTION_PERCENT, AT(request.stale_threshold),
     "the gain that makes a golden value stale"},
    {"metrics", "A,B", OPTION_NAMES, AT(request.policy.metrics), "gate these, and not each row's first"},
    {"same-device", "OLD=NEW", OPTION_REPEATED, AT(same_device), "two names are one device; may be repeated"},
    {"waivers", "FILE", OPTION_TEXT, AT(request.waivers), "accepted verdicts, each with a reason",
     .takes = TAKES_FILE},
    {"base-dir", "DIR", OPTION_TEXT, AT(request.base_folder),
     "a pull request's base: use its golden file, and list the waivers that it lacks", .takes = TAKES_FOLDER},
    {"strict", NULL, OPTION_FLAG, AT(request.strict),
     "also fail on noisy series, new revisions and slowdowns that were reported before"},
    REPORT_FORMAT_OPTION(AT(format)),
    {"report", "FILE", OPTION_TEXT, AT(report), "also write the report there, as Markdown",
     .takes = TAKES_FILE},
    READ_OPTIONS(settings),
};

static const struct command_spec command = {
    "compare-results",
    "--plan PLAN --results DIR\n--base FILE --head FILE\nHEAD --golden FILE [--update-golden]\n"
    "[HEAD] (--store STORE | --history FILE)\n(--store STORE | --history FILE) --replay\n"
    "HEAD --store STORE (--nominate DIR | --inquiry FILE --answers DIR)\n"
    "HEAD --fleet [--golden FILE [--update-golden]] [--rules FILE]",
    "Says whether anything got slower or went missing: in a paired run, between two files, or\n"
    "against golden values, earlier runs or other nodes. HEAD is --head FILE, or --plan PLAN\n"
    "--results DIR. With no HEAD it judges the newest run, or the one that --run names.",
    options,
    COUNT_OF(options),
    "Exit status: 0 nothing fails, 1 something does or nothing was compared, 2 bad input,\n"
    "3 a disk or store fault.",
};

static int check_sources(const struct settings *settings, struct error *err) {
    const struct comparison_request *request = &settings->request;
    bool past = request->history || request->store.location, has_head = request->head || request->plan;
    int baselines = !!request->base + (request->golden || request->fleet) + !!request->history +
                    !!request->store.location;
    if (!request->plan != !request->results || (request->head && request->plan))
        return fail_input(err, "name the head as either --head FILE or --plan PLAN --results DIR");
    if (baselines > 1)
        return fail_input(err, "choose one of --base, --golden or --fleet, --store and --history");
    if (request->keep && (baselines || !request->plan))
        return fail_input(err,
                          "--keep is for a paired run: give --plan and --results, and no other baseline");
    if (settings->replay && (!past || has_head || request->waivers || request->strict))
        return fail_input(err,
                          "--replay needs --store or --history, and takes no head, --waivers or --strict");
    if (!has_head && !past)
        return fail_input(
            err, "name the head with --head FILE or --plan PLAN --results DIR; see compare-results --help");
    if (request->head && !baselines)
        return fail_input(err,
                          "say what to compare it with: --base, --golden, --store, --history or --fleet");
    return 0;
}

static int check_options(const struct settings *settings, struct error *err) {
    const struct comparison_request *request = &settings->request;
    struct row_filter filter = settings->read.filter;
    filter.run = request->plan || settings->replay ? filter.run : NULL;
    if ((read_options_given(&settings->read) || row_filter_given(&filter)) && !request->head &&
        !request->base && (!request->history || request->plan))
        return fail_input(err,
                          "the options for reading a file need --head, --base, or --history with no plan");
    if ((settings->update_golden || request->stale_threshold.known) && !request->golden)
        return fail_input(err, "--update-golden and --stale-threshold need --golden FILE");
    if (request->rules && !request->fleet)
        return fail_input(err, "--rules goes with --fleet");
    if (request->base_folder && !file_exists(request->base_folder))
        return fail_input(err, "--base-dir %s: there is no such folder", request->base_folder);
    if (request->base_folder &&
        ((request->golden && *request->golden == '/') || (request->waivers && *request->waivers == '/')))
        return fail_input(err, "with --base-dir, name --golden and --waivers relative to the current folder");
    return 0;
}

static int check_inquiry(const struct settings *settings, struct error *err) {
    const struct inquiry_options *given = &settings->inquiry_options;
    if (!settings->inquiry != !settings->answers || (settings->inquiry && settings->nominate))
        return fail_input(err, "give either --nominate DIR, or --inquiry FILE with --answers DIR");
    if ((settings->nominate || settings->inquiry) &&
        (!settings->request.plan || !settings->request.store.location))
        return fail_input(err, "--nominate and --inquiry need --plan, --results and --store");
    if ((given->seconds > 0 || given->no_bisect) && !settings->nominate)
        return fail_input(err, "--confirm-time and --no-bisect go with --nominate");
    return 0;
}

/* Sets `is_put_off` if there are suspects, and then prints the matrix of the jobs that measure them. */
static int nominate(struct judgement *judgement, const struct settings *settings, bool *is_put_off,
                    struct error *err) {
    struct arena *arena = judgement->arena;
    struct inquiry inquiry;
    if (inquiry_open(judgement, &inquiry, settings->request, &settings->inquiry_options, err))
        return -1;
    const char *path = path_join(arena, settings->nominate, INQUIRY_NAME);
    const struct shards *jobs = &inquiry.plan.shards;
    const char *matrix = shards_matrix(arena, jobs);
    *is_put_off = jobs->count > 0;
    if (*is_put_off) {
        if (inquiry_save(&inquiry, path, err))
            return -1;
        say("%zu suspect%s must be measured against older commits, so the verdict comes later",
            inquiry.suspects.count, plural(inquiry.suspects.count));
        puts(matrix);
    } else {
        unlink(path); /* an earlier night's must not pass for this one's */
    }
    return actions_set_matrix(arena, matrix, jobs->count, jobs->count, err);
}

static int judge(struct judgement *judgement, const struct settings *settings, bool *is_put_off,
                 struct error *err) {
    struct inquiry inquiry;
    if (settings->update_golden)
        return comparison_update_golden(judgement, &settings->request, err);
    if (settings->nominate)
        return nominate(judgement, settings, is_put_off, err);
    if (!settings->inquiry)
        return comparison_judge(judgement, &settings->request, err);
    if (inquiry_load(judgement->arena, &inquiry, settings->inquiry, err))
        return -1;
    return inquiry_close(judgement, &inquiry, settings->answers, settings->request, err);
}

static int compare(struct arena *arena, struct settings *settings, struct error *err) {
    struct comparison_request *request = &settings->request;
    struct judgement judgement = {.arena = arena};
    struct replay replay;
    enum report_format format = settings->format;
    request->read = settings->read;
    if (check_sources(settings, err) || check_options(settings, err) || check_inquiry(settings, err) ||
        pairs_parse(arena, &request->policy.same_device, &settings->same_device, "--same-device", err))
        return -1;
    if (settings->replay) {
        if (comparison_replay(arena, &replay, request, err))
            return -1;
        fputs(replay_report(arena, &replay, format), stdout);
        return verdicts_publish(arena, replay_report(arena, &replay, REPORT_MARKDOWN), settings->report, err);
    }
    bool is_put_off = false;
    if (judge(&judgement, settings, &is_put_off, err))
        return -1;
    if (is_put_off)
        return EXIT_FINE;
    if (!settings->update_golden || judgement.conclusion == GATE_FAIL || format == REPORT_JSON)
        return verdicts_tell(arena, &judgement, format, settings->report, err);
    EACH (note, &judgement.notes)
        say("%s", *note);
    return EXIT_FINE;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(compare(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
