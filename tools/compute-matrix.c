#include "actions/annotations.h"
#include "actions/context.h"
#include "actions/outputs.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/program.h"
#include "checkout/provenance.h"
#include "judge/pair_test.h"
#include "plan/advice.h"
#include "plan/buckets.h"
#include "plan/estimate.h"
#include "plan/pair_budget.h"
#include "plan/shards.h"
#include "report/plan_report.h"
#include "store/store.h"
#include "suite/base_suites.h"
#include "suite/suite.h"

/* Bounds on what is read of the store, so that planning does not slow as it ages. */
enum { HISTORY_MONTHS = 3, HISTORY_RUNS = 1000 };

struct settings {
    struct strings suites, kernels, metrics;
    struct selection selection;
    struct store_address store;
    const char *out, *run, *base_dir;
    int max_shards, max_runners, pairs;
    struct percent threshold;
    double job_limit, earlier_steps;
    bool trial, paired, strict, only_lacking;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"out", "PLAN", OPTION_TEXT, AT(out), "where to write the plan"},
    SELECTION_OPTIONS(settings),
    {"max-shards", "N", OPTION_COUNT, AT(max_shards), "balance each platform's units over N shards"},
    {"job-limit", "TIME", OPTION_DURATION, AT(job_limit), "every platform's job limit, such as 6h"},
    {"earlier-steps", "TIME", OPTION_DURATION, AT(earlier_steps),
     "what a job's timeout allows for its steps before run-shard (default: half the job limit)"},
    STORE_OPTIONS(settings, "plan from the durations measured in this store"),
    {"only-lacking", NULL, OPTION_FLAG, AT(only_lacking),
     "only the units whose latest run in the store lacks rows"},
    {"run", "ID", OPTION_TEXT, AT(run), "the run's id (default: the workflow's, or a new one)"},
    {"trial", NULL, OPTION_FLAG, AT(trial), "keep the run, but never as a baseline"},
    {"paired", NULL, OPTION_FLAG, AT(paired), "measure a base and a head side by side; it is a trial"},
    {"pairs", "N", OPTION_COUNT, AT(pairs), "paired: the most pairs for a unit (default 12)"},
    {"threshold", "3%", OPTION_PERCENT, AT(threshold),
     "paired: the change to decide on, where the suite sets none"},
    {"metrics", "A,B", OPTION_NAMES, AT(metrics),
     "paired: the metrics to decide on, if not each row's first"},
    {"base-dir", "DIR", OPTION_TEXT, AT(base_dir),
     "paired: take the base's commands and thresholds from its suites there"},
    {"strict", NULL, OPTION_FLAG, AT(strict), "exit 1 if there is a warning"},
    {"kernels", "A,B,C", OPTION_NAMES, AT(kernels), "deal these names to runners, with no suite and no plan"},
    {"max-runners", "N", OPTION_COUNT, AT(max_runners), "how many runners --kernels may use"},
};

static const struct command_spec command = {
    "compute-matrix",
    "SUITE... --out PLAN [options]\n--kernels A,B,C --max-runners N [--store STORE]",
    "Cuts suites into shards that fit the job limit. Writes the plan, prints the job matrix as\n"
    "JSON, and shows the shards on standard error.",
    options,
    COUNT_OF(options),
    "Exit status: 0 fine, 1 a warning under --strict, 2 bad input, 3 a disk or store fault.",
};

struct learner {
    struct history history;
    const struct units *units; /* NULL: learn of every unit */
};

static bool learn_from(void *context, const struct record *record) {
    struct learner *learner = context;
    history_add(&learner->history, record);
    return learner->history.runs < HISTORY_RUNS &&
           !(learner->units && history_is_enough_for(&learner->history, learner->units));
}

/* A store that cannot be read must not cost the night, so that is only a warning, unless the store is
 * what says which units to run. */
static int learn(struct arena *arena, struct learner *learner, const struct settings *settings,
                 struct strings *warnings, struct error *err) {
    const struct store_query query = {STORE_WITHOUT_ROWS, HISTORY_MONTHS, true};
    const struct store_address *store = &settings->store;
    learner->history.by_id.arena = arena;
    if (!store->location)
        return 0;
    if (store_read(store, &query, learn_from, learner, err) == 0) {
        if (!learner->history.runs)
            say("note: the store has no runs yet, so the estimates are the declared ones");
        return 0;
    }
    LIST_PUSH(arena, warnings, arena_printf(arena, "%s; planning with declared estimates", err->message));
    return err->status == EXIT_INFRASTRUCTURE && !settings->only_lacking ? 0 : -1;
}

static int publish(struct arena *arena, const struct settings *settings, const char *matrix, size_t count,
                   const struct advice *advice, struct error *err) {
    actions_warn(&advice->warnings);
    puts(matrix);
    if (actions_set_output(arena, "matrix", matrix, err) || actions_set_count(arena, "count", count, err) ||
        actions_set_count(arena, "max-parallel", advice->max_parallel ? advice->max_parallel : 1, err))
        return -1;
    return settings->strict && advice->warnings.count ? EXIT_VERDICT : EXIT_FINE;
}

static int deal_kernels(struct arena *arena, const struct settings *settings, struct error *err) {
    const struct selection *selection = &settings->selection;
    struct learner learner = {0};
    struct advice advice = {0};
    if (settings->suites.count || settings->out || settings->max_shards || settings->job_limit > 0 ||
        settings->earlier_steps > 0 || selection->variants.count || selection->tags.count ||
        selection->axes.count || settings->only_lacking)
        return fail_input(
            err, "--kernels goes with --max-runners, --store and --platform only, and with no suite");
    if (!settings->max_runners)
        return fail_input(err, "--kernels needs --max-runners N");
    if (learn(arena, &learner, settings, &advice.warnings, err))
        return -1;
    struct strings buckets = buckets_deal(arena, &settings->kernels, (size_t)settings->max_runners,
                                          &learner.history, &selection->platforms);
    advice.max_parallel = buckets.count;
    const char *matrix = arena_printf(arena, "{\"kernels\":%s}", codec_quote_all(arena, &buckets));
    return publish(arena, settings, matrix, buckets.count, &advice, err);
}

static struct run_info describe_run(struct arena *arena, const struct settings *settings) {
    struct run_info run = {.date = date_now()};
    run.id = arena_printf(arena, "%s-%.6s", date_stamp(arena, run.date), hash_text(arena, hash_unique()));
    struct checkout checkout = checkout_read(arena, ".");
    struct run_trigger trigger = actions_describe_run(arena, &run);
    const char *why_trial = provenance_describe(arena, &run, &checkout, &trigger);
    bool trial_is_asked_for = settings->trial || settings->paired;
    if (why_trial && !trial_is_asked_for) {
        const char *news =
            arena_printf(arena, "this run is a trial, and so never a baseline, as %s", why_trial);
        if (trigger.is_workflow && !trigger.why_trial) /* a nightly could stay one for ever, unnoticed */
            actions_warn(&(struct strings){&news, 1, 0});
        else
            say("note: %s", news);
    }
    run.id = settings->run ? settings->run : run.id;
    run.trial = why_trial || trial_is_asked_for;
    const struct selection *selection = &settings->selection;
    run.partial =
        settings->only_lacking || selection->variants.count || selection->tags.count || selection->axes.count;
    return run;
}

static int plan_pairs(struct arena *arena, struct paired_plan *paired, struct workload *workload,
                      const struct settings *settings, struct strings *warnings, struct error *err) {
    *paired = (struct paired_plan){.pairs = settings->pairs ? settings->pairs : DEFAULT_PAIRS,
                                   .threshold = {settings->threshold.fraction, settings->threshold.given},
                                   .metrics = settings->metrics};
    budget_for_pairs(workload, paired->pairs);
    return settings->base_dir ? base_suites_resolve(arena, paired, &workload->units, settings->base_dir,
                                                    &settings->suites, &settings->selection, warnings, err)
                              : 0;
}

static int check_pairing(const struct settings *settings, struct error *err) {
    if (!settings->paired &&
        (settings->pairs || settings->threshold.given || settings->metrics.count || settings->base_dir))
        return fail_input(err, "--pairs, --threshold, --metrics and --base-dir go with --paired");
    if (settings->paired && (settings->kernels.count || settings->only_lacking))
        return fail_input(err, "--paired does not go with --kernels or --only-lacking");
    if (settings->pairs &&
        (settings->pairs < LEAST_PAIRS || settings->pairs > MOST_PAIRS || settings->pairs % 2))
        return fail_input(err,
                          "--pairs must be even, so that each side goes first as often, and from %d to %d",
                          LEAST_PAIRS, MOST_PAIRS);
    return 0;
}

static int plan_suites(struct arena *arena, const struct settings *settings, struct error *err) {
    struct workload workload;
    struct strings warnings = {0};
    struct learner learner = {.units = &workload.units};
    struct strings suites = suites_of_head(arena, &settings->suites, settings->base_dir);
    if (suites_resolve(arena, &workload, &suites, &settings->selection, err) ||
        learn(arena, &learner, settings, &warnings, err))
        return -1;
    EACH (platform, &workload.platforms) {
        platform->max_shards = settings->max_shards ? settings->max_shards : platform->max_shards;
        platform->job_limit = settings->job_limit > 0 ? settings->job_limit : platform->job_limit;
        platform->earlier_steps = settings->earlier_steps;
    }
    if (settings->only_lacking)
        history_keep_lacking(&learner.history, &workload.units);
    estimate_units(&workload.units, &learner.history);
    struct plan plan = {.run = describe_run(arena, settings),
                        .attempt = actions_job_attempt(),
                        .fixtures = workload.fixtures};
    if ((settings->paired && plan_pairs(arena, &plan.paired, &workload, settings, &warnings, err)) ||
        shards_cut(arena, &plan.shards, &workload, err))
        return -1;
    plan_seal(arena, &plan);
    if (plan_save(arena, &plan, settings->out, err))
        return -1;
    struct shards jobs = shards_needing_jobs(arena, &plan.shards);
    struct advice advice = advise(arena, &workload, &jobs, &learner.history);
    EACH (warning, &warnings)
        LIST_PUSH(arena, &advice.warnings, *warning);
    fputs(plan_report(arena, &plan, &advice.warnings, REPORT_TEXT), stderr);
    if (actions_add_summary(arena, plan_report(arena, &plan, &advice.warnings, REPORT_MARKDOWN), err))
        return -1;
    return publish(arena, settings, shards_matrix(arena, &jobs), jobs.count, &advice, err);
}

static int compute(struct arena *arena, const struct settings *settings, struct error *err) {
    if (check_pairing(settings, err))
        return -1;
    if (settings->kernels.count)
        return deal_kernels(arena, settings, err);
    if (settings->max_runners)
        return fail_input(err, "--max-runners goes with --kernels; for a suite, use --max-shards");
    if (!settings->suites.count || !settings->out)
        return fail_input(err, "name a suite and --out PLAN; see compute-matrix --help");
    EACH (suite, &settings->suites)
        if (file_is_same(*suite, settings->out))
            return fail_input(err, "--out %s would overwrite the suite", settings->out);
    if (settings->only_lacking && !settings->store.location)
        return fail_input(err, "--only-lacking needs --store, to learn what is lacking");
    return plan_suites(arena, settings, err);
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(compute(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.suites, run);
}
