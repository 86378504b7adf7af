#include <stdio.h>

#include "actions/matrix.h"
#include "actions/outputs.h"
#include "base/file.h"
#include "base/program.h"
#include "flow/planning.h"
#include "report/reports.h"

struct settings {
    struct plan_request request;
    const char *out;
    struct strings kernels;
    int max_runners;
    bool strict;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"out", "PLAN", OPTION_TEXT, AT(out), "where to write the plan", .takes = TAKES_FILE},
    SELECTION_OPTIONS(AT(request.selection)),
    {"env", "K=V", OPTION_REPEATED, AT(request.env),
     "override a variable, which makes the run a trial; may be repeated"},
    {"max-shards", "N", OPTION_COUNT, AT(request.max_shards), "balance each platform's units over N shards"},
    {"job-limit", "TIME", OPTION_DURATION, AT(request.job_limit), "every platform's job limit, such as 6h"},
    {"earlier-steps", "TIME", OPTION_DURATION, AT(request.earlier_steps),
     "what a job's timeout allows for its steps before run-shard (default: half the job limit)"},
    STORE_OPTIONS(AT(request.store), "plan from the durations measured in this store"),
    {"only-lacking", NULL, OPTION_FLAG, AT(request.only_lacking),
     "only the units whose latest run in the store lacks rows"},
    {"run", "ID", OPTION_TEXT, AT(request.run), "the run's id (default: the workflow's, or a new one)"},
    {"trial", NULL, OPTION_FLAG, AT(request.trial), "keep the run, but never as a baseline"},
    {"paired", NULL, OPTION_FLAG, AT(request.paired),
     "measure a base and a head side by side; it is a trial"},
    {"pairs", "N", OPTION_COUNT, AT(request.pairs),
     "paired: the pairs to plan for, and the most (default: 12, and 48)"},
    {"threshold", "3%", OPTION_PERCENT, AT(request.threshold),
     "paired: the change to decide on, where the suite sets none"},
    {"metrics", "A,B", OPTION_NAMES, AT(request.metrics),
     "paired: the metrics to decide on, if not each row's first"},
    {"base-dir", "DIR", OPTION_TEXT, AT(request.base_dir),
     "paired: take the base's commands and thresholds from its suites there", .takes = TAKES_FOLDER},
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
    .takes_files = true,
};

static int publish(struct arena *arena, const struct settings *settings, const char *matrix, size_t count,
                   const struct advice *advice, struct error *err) {
    actions_warn(&advice->warnings);
    puts(matrix);
    if (actions_set_matrix(arena, matrix, count, advice->max_parallel, err))
        return -1;
    return settings->strict && advice->warnings.count ? EXIT_VERDICT : EXIT_FINE;
}

static int deal_kernels(struct arena *arena, const struct settings *settings, struct error *err) {
    const struct plan_request *request = &settings->request;
    const struct selection *selection = &request->selection;
    struct strings buckets;
    struct advice advice;
    if (request->suites.count || settings->out || request->max_shards || request->job_limit > 0 ||
        request->earlier_steps > 0 || selection->variants.count || selection->tags.count ||
        selection->axes.count || request->env.count || request->only_lacking)
        return fail_input(
            err, "--kernels goes with --max-runners, --store and --platform only, and with no suite");
    if (!settings->max_runners)
        return fail_input(err, "--kernels needs --max-runners N");
    if (planning_deal(arena, &buckets, &advice, &settings->kernels, (size_t)settings->max_runners, request,
                      err))
        return -1;
    const char *matrix = arena_printf(arena, "{\"kernels\":%s}", codec_quote_all(arena, &buckets));
    return publish(arena, settings, matrix, buckets.count, &advice, err);
}

static int plan_suites(struct arena *arena, const struct settings *settings, struct error *err) {
    struct plan plan;
    struct advice advice;
    if (planning_make(arena, &plan, &advice, &settings->request, err) ||
        plan_save(arena, &plan, settings->out, err))
        return -1;
    fputs(plan_report(arena, &plan, &advice.warnings, REPORT_TEXT), stderr);
    if (actions_add_summary(arena, plan_report(arena, &plan, &advice.warnings, REPORT_MARKDOWN), err))
        return -1;
    struct shards jobs = shards_needing_jobs(arena, &plan.shards);
    return publish(arena, settings, shards_matrix(arena, &jobs), jobs.count, &advice, err);
}

static int compute(struct arena *arena, const struct settings *settings, struct error *err) {
    const struct plan_request *request = &settings->request;
    if (!request->paired &&
        (request->pairs || request->threshold.known || request->metrics.count || request->base_dir))
        return fail_input(err, "--pairs, --threshold, --metrics and --base-dir go with --paired");
    if (request->paired && (settings->kernels.count || request->only_lacking))
        return fail_input(err, "--paired does not go with --kernels or --only-lacking");
    if (settings->kernels.count)
        return deal_kernels(arena, settings, err);
    if (settings->max_runners)
        return fail_input(err, "--max-runners goes with --kernels; for a suite, use --max-shards");
    if (!request->suites.count || !settings->out)
        return fail_input(err, "name a suite and --out PLAN; see compute-matrix --help");
    EACH (suite, &request->suites)
        if (file_is_same(*suite, settings->out))
            return fail_input(err, "--out %s would overwrite the suite", settings->out);
    return plan_suites(arena, settings, err);
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(compute(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.request.suites, run);
}
