#include "actions/outputs.h"
#include "base/program.h"
#include "report/reports.h"
#include "results/results.h"
#include "suite/suite.h"

struct settings {
    struct strings suites;
    struct selection selection;
    const char *plan, *results;
    enum report_format format;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"plan", "PLAN", OPTION_TEXT, AT(plan), "the plan that compute-matrix wrote", .takes = TAKES_FILE},
    {"results", "DIR", OPTION_TEXT, AT(results), "give each row a status from the results below DIR",
     .takes = TAKES_FOLDER},
    REPORT_FORMAT_OPTION(AT(format)),
    SELECTION_OPTIONS(AT(selection)),
};

static const struct command_spec command = {
    "expand-expected",
    "--plan PLAN [--results DIR] [--format F]\nSUITE... [--platform A,B] [--results DIR] [--format F]",
    "Lists the rows that must exist. With --results, says what became of each, and why.",
    options,
    COUNT_OF(options),
    "Given suites and results, it judges the newest run in DIR.\n\n"
    "Exit status: 0 every row is ok or skipped and every unit ended well, 1 otherwise, 2 bad input.",
    .takes_files = true,
};

/* A stand-in plan with no id, and a shard with no id for each place that units run. */
static int load_suites(struct arena *arena, struct plan *plan, const struct settings *settings,
                       struct error *err) {
    struct workload workload;
    if (suites_resolve(arena, &workload, &settings->suites, &settings->selection, err))
        return -1;
    *plan = (struct plan){0};
    EACH (platform, &workload.platforms) {
        struct shard shard = {.platform = platform->name};
        EACH (unit, &workload.units)
            if (text_equal(unit->key.platform, platform->name))
                LIST_PUSH(arena, &shard.units, *unit);
        EACH (site, &platform->sites) {
            shard.node = site->node;
            LIST_PUSH(arena, &plan->shards, shard);
        }
    }
    return 0;
}

static int tell_workflow(struct arena *arena, const struct coverage *coverage, struct error *err) {
    struct strings problems = coverage_problems(arena, coverage);
    size_t lacking = coverage->rows.count - coverage->counts[STATUS_OK] - coverage->counts[STATUS_SKIPPED];
    actions_annotate_errors(&problems);
    if (actions_add_summary(arena, coverage_report(arena, coverage, true, REPORT_MARKDOWN), err) ||
        actions_set_output(arena, "complete", coverage->complete ? "true" : "false", err) ||
        actions_set_count(arena, "expected", coverage->rows.count, err) ||
        actions_set_count(arena, "measured", coverage->counts[STATUS_OK], err))
        return -1;
    return actions_set_count(arena, "lacking", lacking, err);
}

static int expand(struct arena *arena, const struct settings *settings, struct error *err) {
    const struct selection *selection = &settings->selection;
    struct plan plan;
    struct record record;
    if (!settings->plan == !settings->suites.count)
        return fail_input(err, "name either --plan PLAN or suites; see expand-expected --help");
    if (settings->plan && (selection->platforms.count || selection->variants.count || selection->tags.count ||
                           selection->axes.count))
        return fail_input(
            err, "--platform, --variants, --tags and --axis select from suites; a plan is judged whole");
    if ((settings->plan ? plan_load(arena, &plan, settings->plan, err)
                        : load_suites(arena, &plan, settings, err)) ||
        results_open(arena, &record, &plan, settings->results, err))
        return -1;
    struct coverage coverage = coverage_of(arena, &record);
    fputs(coverage_report(arena, &coverage, settings->results != NULL, settings->format), stdout);
    if (settings->results && tell_workflow(arena, &coverage, err))
        return -1;
    return !settings->results || coverage.complete ? EXIT_FINE : EXIT_VERDICT;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(expand(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.suites, run);
}
