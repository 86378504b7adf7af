#include "run/runner.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/program.h"
#include "checkout/run_git.h"
#include "results/results.h"
#include "run/inquiry_run.h"
#include "run/lanes.h"
#include "run/side_trees.h"
#include "run/suite_run.h"

#define LOCK_POLL 0.02

static int wait_for_device(struct job_state *state, const struct device_lock *lock,
                           const struct device_claim *claim, struct error *err) {
    if (state->stopped)
        return 0;
    int taken = device_lock_try(lock, claim, err);
    if (taken == 0)
        say("waiting: another job on this host is measuring on the device (%s)", lock->path);
    while (taken == 0 && !job_must_stop(state)) {
        signals_wait(state->signals, -1, fmin(clock_seconds() + LOCK_POLL, state->deadline));
        taken = device_lock_try(lock, claim, err);
    }
    if (taken == 0)
        state->stopped =
            arena_printf(state->arena, "%s while another job on this host held the device", state->stopped);
    return taken < 0 ? -1 : 0;
}

static int run_suites(struct job_state *state, struct error *err) {
    struct task *first = state->agenda.items, *last = first + state->agenda.count;
    for (struct task *end = first; first < last; first = end) {
        while (end < last && end->fixture == first->fixture)
            end++;
        if (suite_run(state, first, end, err))
            return -1;
    }
    return 0;
}

static int run_agenda(struct job_state *state, const struct run_request *request,
                      const struct device_claim *claim, struct error *err) {
    struct device_lock lock = {.fd = -1};
    int result = device_lock_open(&lock, err) || wait_for_device(state, &lock, claim, err) ? -1 : 0;
    if (result == 0)
        result = request->inquiry ? inquiry_run(state, request->inquiry, request->project, err)
                                  : run_suites(state, err);
    device_lock_close(&lock);
    return result;
}

/* The plan's job and this one check out their code separately. A workflow's steps may patch it, and do so
 * every night alike. */
static bool is_off_plan(const struct run_request *request, const struct measured_code *code) {
    const struct run_info *planned = &request->plan->run;
    if (request->inquiry || planned->trial || !planned->commit || !code->commit)
        return false;
    return !text_equal(planned->commit, code->commit) || (code->dirty && !request->in_workflow);
}

static struct job describe_job(struct job_state *state, const struct run_request *request, int job_attempt) {
    struct arena *arena = state->arena;
    const struct shard *shard = &state->agenda.shard;
    int64_t now = date_now();
    return (struct job){
        .id = arena_printf(arena, "%s-%.8s", date_stamp(arena, now), hash_text(arena, hash_unique())),
        .shard = shard->id,
        .platform = shard->platform,
        .node = shard->node,
        .attempt = request->job_attempt > job_attempt ? request->job_attempt : job_attempt,
        .date = now,
        .estimate_seconds = shard->estimate_seconds,
        .budget_seconds = shard->budget_seconds,
        .deadline_seconds = state->deadline - request->started,
        .head = state->sides[SIDE_HEAD].code,
        .base = state->sides[SIDE_BASE].code,
        .off_plan = is_off_plan(request, &state->sides[SIDE_HEAD].code),
    };
}

static int open_journal(struct job_state *state, const struct run_request *request, struct error *err) {
    if (journal_create(state->arena, &state->journal, request->folder, request->plan, &state->job, err))
        return -1;
    char *absolute = realpath(state->journal.folder, NULL);
    state->absolute_folder = arena_copy(state->arena, absolute);
    free(absolute);
    return state->absolute_folder ? 0 : fail_system(err, "%s: %s", state->journal.folder, strerror(errno));
}

static void add_view(const struct job_state *state, struct device_views *views, const struct unit *unit,
                     enum side side) {
    const struct device_view view = job_view_of(state, unit, side);
    EACH (known, views)
        if (device_views_equal(state->arena, known, &view))
            return;
    LIST_PUSH(state->arena, views, view);
}

/* Sets the job's host, its watch and its lanes, and returns what it must lock. */
static struct device_claim survey_host(struct job_state *state, bool spreads) {
    const struct pairs *suite_env = &state->agenda.items[0].fixture->env;
    struct host_probe probe = {.environment = &state->environment,
                               .own = suite_env,
                               .masker = state->secrets.masker,
                               .signals = state->signals,
                               .deadline = state->deadline,
                               .spreads = spreads};
    EACH (task, &state->agenda) {
        add_view(state, &probe.views, task->unit, SIDE_HEAD);
        if (task->terms.base)
            add_view(state, &probe.views, task->terms.base, SIDE_BASE);
    }
    const struct host_survey survey = host_survey(state->arena, &probe);
    state->job.host = survey.host;
    state->stopped = survey.fault;
    state->watch = gpu_watch_of(state->arena, &survey);
    if (spreads && !survey.fault) {
        const struct device_view view = job_view_of(state, &(struct unit){.env = *suite_env}, SIDE_HEAD);
        state->lanes = lanes_of(state->arena, &view, &survey.listed);
    }
    return survey.claim;
}

/* Each side starts with an empty folder of its own. */
static void give_states(struct job_state *state, const struct run_request *request) {
    if (!state->plan->paired.pairs && !request->protects_python)
        return;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const char *chosen = request->sides[side].state;
        state->sides[side].state =
            chosen ? chosen : path_join(state->arena, state->spool.folder, side_names[side]);
        folder_remove(state->sides[side].state);
    }
}

static int run_job(struct job_state *state, const struct run_request *request, int job_attempt,
                   struct error *err) {
    state->secrets = secrets_gather(state->arena, state->plan, &state->agenda, state->sides);
    state->job = describe_job(state, request, job_attempt);
    if (state->job.off_plan)
        say("note: this checkout is not the commit that was planned, %.12s, so the run is a trial",
            state->plan->run.commit);
    give_states(state, request);
    const struct device_claim claim =
        survey_host(state, !request->inquiry && (request->spread || state->agenda.shard.spread));
    int result = open_journal(state, request, err);
    if (result == 0) {
        state->progress = progress_begin(&state->agenda, &state->job, state->deadline);
        state->progress.lanes = state->lanes.count;
        result = run_agenda(state, request, &claim, err);
        struct error later;
        result |=
            journal_finish(&state->journal, result ? err->message : state->stopped, result ? &later : err);
    }
    journal_close(&state->journal);
    return result;
}

static void list_problems(const struct job_state *state, struct strings *problems) {
    struct arena *arena = state->arena;
    const char *unrun = NULL;
    EACH (task, &state->agenda)
        if (task->result.status == STATUS_NOT_RUN && !text_equal(unrun, task->result.reason))
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "units were not run: %s", unrun = task->result.reason));
    EACH (task, &state->agenda)
        if (!status_is_fine(task->result.status) && task->result.status != STATUS_NOT_RUN)
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "%s: %s: %s", unit_label(arena, &task->unit->key),
                                   status_names[task->result.status], task->result.reason));
}

int runner_run(struct arena *arena, const struct run_request *request, struct signals *signals,
               struct strings *problems, struct error *err) {
    struct side_place sides[SIDE_COUNT];
    struct job_state state = {.arena = arena,
                              .signals = signals,
                              .plan = request->plan,
                              .sides = sides,
                              .origin = request->origin,
                              .results = request->folder,
                              .environment = environment_inherit(arena)};
    struct results earlier;
    if (agenda_choose(arena, &state.agenda, request->plan, request->shard, err) ||
        folder_make(request->folder, err))
        return -1;
    char results[PATH_MAX];
    if (!realpath(request->folder, results))
        return fail_system(err, "%s: %s", request->folder, strerror(errno));
    if (sides_resolve(arena, sides, request->sides, request->plan->paired.pairs > 0,
                      arena_printf(arena, "%s/", results), err))
        return -1;
    const struct job resumer = {.head = sides[SIDE_HEAD].code, .base = sides[SIDE_BASE].code};
    /* An inquiry's journals are of many commits, so there is nothing in them to resume from. */
    const char *resumed = request->inquiry ? NULL : request->folder;
    if (results_load(arena, &earlier, request->plan, resumed, &resumer, err))
        return -1;
    if (earlier.outdated)
        say("%s has results from other code or other side options, so those units are measured again",
            request->folder);
    say_warnings(&earlier.warnings);
    agenda_fill(arena, &state.agenda, request->plan, &earlier.record);
    pairs_set(arena, &state.environment.inherited, CHECKOUT_VARIABLE,
              request->origin ? request->origin : sides[SIDE_HEAD].top);
    if (state.agenda.shard.node)
        pairs_set(arena, &state.environment.inherited, "KERNLAP_NODE", state.agenda.shard.node);
    state.latest_date = earlier.latest_date;
    state.deadline = request->started + agenda_deadline(&state.agenda, request->deadline_seconds,
                                                        request->in_workflow, request->job_seconds_used);
    if (spool_open(arena, &state.spool, request->folder, err))
        return -1;
    int result = 0;
    if (state.agenda.count)
        result = run_job(&state, request, earlier.latest_job_attempt, err);
    else
        say("nothing to run: every unit of this shard has succeeded in this run, or is skipped");
    spool_leave(&state.spool);
    if (result)
        return -1;
    if (request->inquiry)
        return EXIT_FINE;
    progress_finish(&state.agenda, clock_seconds() - request->started, request->folder);
    list_problems(&state, problems);
    return problems->count || signals->received ? EXIT_VERDICT : EXIT_FINE;
}

int runner_inquire(struct arena *arena, struct run_request request, struct inquiry *inquiry,
                   const struct project *project, struct signals *signals, struct error *err) {
    request.plan = &inquiry->plan;
    request.inquiry = inquiry;
    request.project = project;
    request.origin = project->top;
    for (int side = 0; side < SIDE_COUNT; side++) {
        request.sides[side] = side_tree_options(arena, project, side);
        if (folder_make(request.sides[side].folder, err))
            return -1;
    }
    git_forget_repository();
    return runner_run(arena, &request, signals, &(struct strings){0}, err) < 0 ? -1 : 0;
}
