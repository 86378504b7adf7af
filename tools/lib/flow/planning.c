#include "flow/planning.h"

#include <fnmatch.h>

#include "actions/context.h"
#include "actions/matrix.h"
#include "actions/outputs.h"
#include "actions/runners.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/program.h"
#include "checkout/provenance.h"
#include "judge/pair_test.h"
#include "plan/buckets.h"
#include "plan/estimate.h"
#include "plan/pair_budget.h"
#include "plan/shards.h"
#include "suite/base_suites.h"
#include "suite/platforms.h"
#include "suite/suite.h"

/* These bound what is read of the store, so that planning does not slow as it ages. */
enum { HISTORY_MONTHS = 3, HISTORY_RUNS = 1000 };

struct learner {
    struct durations history;
    const struct units *units; /* NULL: learn of every unit */
};

static bool learn_from(void *context, const struct record *record, struct arena *memory) {
    struct learner *learner = context;
    (void)memory;
    durations_add(&learner->history, record);
    return learner->history.runs < HISTORY_RUNS &&
           !(learner->units && durations_is_enough_for(&learner->history, learner->units));
}

/* A store that cannot be read must not cost the night, so that is only a warning, unless the store is
 * what says which units to run. */
static int learn(struct arena *arena, struct learner *learner, const struct plan_request *request,
                 struct strings *warnings, struct error *err) {
    const struct store_query query = {STORE_WITHOUT_ROWS, HISTORY_MONTHS, true};
    const struct store_address *store = &request->store;
    learner->history.by_id.arena = arena;
    if (!store->location)
        return 0;
    if (learner->units)
        durations_follow_renames(&learner->history, learner->units);
    if (store_read(store, &query, learn_from, learner, err) == 0) {
        if (!learner->history.runs && !request->is_local)
            say("note: the store has no runs yet, so the estimates are the declared ones");
        return 0;
    }
    LIST_PUSH(arena, warnings, arena_printf(arena, "%s; planning with declared estimates", err->message));
    return err->status == EXIT_INFRASTRUCTURE && !request->only_lacking ? 0 : -1;
}

static bool all_have_history_for(const struct fixtures *fixtures, const char *branch) {
    EACH (fixture, fixtures) {
        bool is_named = false;
        EACH (pattern, &fixture->branches)
            is_named |= fnmatch(*pattern, branch, 0) == 0;
        if (!is_named)
            return false;
    }
    return true;
}

/* Under a name of its own, a branch's suite has its own series, incidents and place on the dashboard. */
static void name_after_branch(struct arena *arena, struct workload *workload, const char *branch) {
    EACH (fixture, &workload->fixtures)
        fixture->suite = arena_printf(arena, "%s@%s", fixture->suite, branch);
    EACH (unit, &workload->units) {
        unit->key.suite = arena_printf(arena, "%s@%s", unit->key.suite, branch);
        unit->key.id = unit_id(arena, &unit->key);
    }
}

static struct run_info describe_run(struct arena *arena, const struct plan_request *request,
                                    struct workload *workload) {
    struct run_info run = {.date = date_now()};
    run.id = arena_printf(arena, "%s-%.6s", date_stamp(arena, run.date), hash_text(arena, hash_unique()));
    struct checkout checkout = checkout_read(arena, ".");
    struct run_trigger trigger = actions_describe_run(arena, &run);
    const char *why_trial = provenance_describe(arena, &run, &checkout, &trigger);
    bool trial_is_asked_for = request->trial || request->paired || request->env.count;
    const char *branch = provenance_side_branch(arena, &checkout, &trigger);
    if (branch && !request->paired && all_have_history_for(&workload->fixtures, branch)) {
        name_after_branch(arena, workload, branch);
        why_trial = NULL;
    }
    if (why_trial && !trial_is_asked_for) {
        const char *news =
            arena_printf(arena, "this run is a trial, and so never a baseline, as %s", why_trial);
        if (trigger.is_workflow && !trigger.why_trial) /* a nightly could stay one for ever, unnoticed */
            actions_warn(&(struct strings){&news, 1, 0});
        else
            say("note: %s", news);
    }
    run.id = request->run ? request->run : run.id;
    run.trial = why_trial || trial_is_asked_for;
    const struct selection *selection = &request->selection;
    run.partial =
        request->only_lacking || selection->variants.count || selection->tags.count || selection->axes.count;
    return run;
}

/* Somebody is waiting for a run on their own machine, where no job's limit would end it. So unless they ask
 * for more, it is sure of fewer pairs, and takes others only for a few minutes. */
static int plan_pairs(struct arena *arena, struct paired_plan *paired, struct workload *workload,
                      const struct plan_request *request, struct strings *warnings, struct error *err) {
    enum { LOCAL_PAIRS = 6, LOCAL_SPARE_MINUTES = 3 };
    const bool is_in_a_hurry = request->is_local && !request->pairs;
    *paired = (struct paired_plan){.pairs = request->pairs ? request->pairs : DEFAULT_MOST_PAIRS,
                                   .builds = DEFAULT_BUILDS,
                                   .spare_seconds = is_in_a_hurry ? LOCAL_SPARE_MINUTES * MINUTE : 0,
                                   .threshold = request->threshold,
                                   .metrics = request->metrics};
    const int usual = is_in_a_hurry ? LOCAL_PAIRS : USUAL_PAIRS;
    pairs_budget(workload, paired, request->pairs ? request->pairs : usual);
    if (request->base_dir)
        paired->base_commit = checkout_read(arena, request->base_dir).commit;
    return request->base_dir ? base_suites_resolve(arena, paired, &workload->units, request->base_dir,
                                                   &request->suites, &request->selection, warnings, err)
                             : 0;
}

static int check_request(const struct plan_request *request, struct error *err) {
    if (request->pairs && (request->pairs < LEAST_PAIRS || request->pairs > MOST_PAIRS || request->pairs % 2))
        return fail_input(err,
                          "--pairs must be even, so that each side goes first as often, and from %d to %d",
                          LEAST_PAIRS, MOST_PAIRS);
    if (request->only_lacking && !request->store.location)
        return fail_input(err, "--only-lacking needs --store, to learn what is lacking");
    return 0;
}

static void replace_setups(struct fixtures *fixtures, const char *script) {
    EACH (fixture, fixtures)
        fixture->setup = (struct command){.script = script};
}

static int override_variable(struct arena *arena, struct fixtures *fixtures, struct units *units,
                             const struct pair *variable, struct error *err) {
    EACH (fixture, fixtures) {
        if (strings_contain(&fixture->secrets, variable->key))
            return fail_input(err, "--env: \"%s\" is a secret, and the plan would publish it", variable->key);
        fixture->env = pairs_with(arena, &fixture->env, variable->key, variable->value);
    }
    EACH (unit, units) {
        if (pairs_get(&unit->key.params, variable->key) || text_equal(variable->key, "variant") ||
            text_equal(variable->key, "platform"))
            return fail_input(err,
                              "--env: \"%s\" names a unit; choose it with --axis, --variants or --platform",
                              variable->key);
        unit->env = pairs_with(arena, &unit->env, variable->key, variable->value);
    }
    return 0;
}

static int override_variables(struct arena *arena, struct plan *plan, struct units *units,
                              const struct strings *settings, struct error *err) {
    if (pairs_parse(arena, &plan->env, settings, "--env", err))
        return -1;
    EACH (variable, &plan->env)
        if (override_variable(arena, &plan->fixtures, units, variable, err) ||
            override_variable(arena, &plan->paired.base_fixtures, &plan->paired.base_units, variable, err))
            return -1;
    return 0;
}

int planning_make(struct arena *arena, struct plan *plan, struct advice *advice,
                  const struct plan_request *request, struct error *err) {
    struct workload workload;
    struct strings warnings = {0};
    struct learner learner = {.units = &workload.units};
    struct strings suites = suites_of_head(arena, &request->suites, request->base_dir);
    if (check_request(request, err) || suites_resolve(arena, &workload, &suites, &request->selection, err))
        return -1;
    const struct run_info run = describe_run(arena, request, &workload);
    if (learn(arena, &learner, request, &warnings, err))
        return -1;
    workload.scheduler = github_scheduler;
    EACH (platform, &workload.platforms) {
        platform->max_shards = request->max_shards ? request->max_shards : platform->max_shards;
        platform->job_limit = request->job_limit > 0 ? request->job_limit : platform->job_limit;
        platform->earlier_steps = request->earlier_steps;
        const bool may_be_local = request->job_limit > 0 || text_equal(platform->name, LOCAL_PLATFORM);
        if (runners_check_job_limit(arena, platform, may_be_local, err))
            return -1;
        runners_pass_gpu_to_container(arena, platform);
        if (platform->spread && !platform->gpus)
            platform->gpus = durations_gpus(&learner.history, platform->name);
    }
    if (request->only_lacking)
        durations_keep_lacking(&learner.history, &workload.units);
    estimate_units(&workload.units, &learner.history);

    *plan = (struct plan){.run = run,
                          .attempt = actions_job_attempt(),
                          .axes = request->selection.axes,
                          .setup = request->setup,
                          .fixtures = workload.fixtures};
    if ((request->paired && plan_pairs(arena, &plan->paired, &workload, request, &warnings, err)) ||
        override_variables(arena, plan, &workload.units, &request->env, err) ||
        shards_cut(arena, &plan->shards, &workload, err))
        return -1;
    if (request->setup) {
        replace_setups(&plan->fixtures, request->setup);
        replace_setups(&plan->paired.base_fixtures, request->setup);
    }
    plan_seal(arena, plan);

    struct shards jobs = shards_needing_jobs(arena, &plan->shards);
    *advice = advise(arena, &workload, &jobs, &learner.history);
    EACH (warning, &warnings)
        LIST_PUSH(arena, &advice->warnings, *warning);
    return 0;
}

int planning_deal(struct arena *arena, struct strings *buckets, struct advice *advice,
                  const struct strings *names, size_t runners, const struct plan_request *request,
                  struct error *err) {
    struct learner learner = {0};
    *advice = (struct advice){0};
    if (learn(arena, &learner, request, &advice->warnings, err))
        return -1;
    runners = runners < github_scheduler.most_jobs ? runners : github_scheduler.most_jobs;
    *buckets = buckets_deal(arena, names, runners, &learner.history, &request->selection.platforms);
    advice->max_parallel = buckets->count;
    return 0;
}
