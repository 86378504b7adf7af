#include "run/runner.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/program.h"
#include "model/results.h"
#include "run/host.h"
#include "run/suite_run.h"

#define LOCK_POLL 0.02

static int wait_for_device(struct shift *shift, const struct device_lock *lock,
                           const struct device_claim *claim, struct error *err) {
    if (shift->stopped)
        return 0;
    int taken = device_lock_try(lock, claim, err);
    if (taken == 0)
        say("waiting: another job on this host is measuring on the device (%s)", lock->path);
    while (taken == 0 && !shift_must_stop(shift)) {
        signals_wait(shift->signals, -1, fmin(clock_seconds() + LOCK_POLL, shift->deadline));
        taken = device_lock_try(lock, claim, err);
    }
    if (taken == 0)
        shift->stopped =
            arena_printf(shift->arena, "%s while another job on this host held the device", shift->stopped);
    return taken < 0 ? -1 : 0;
}

static int run_agenda(struct shift *shift, const struct device_claim *claim, struct error *err) {
    struct device_lock lock = {.fd = -1};
    struct task *first = shift->agenda.items, *last = first + shift->agenda.count;
    int result = device_lock_open(&lock, err) || wait_for_device(shift, &lock, claim, err) ? -1 : 0;
    for (struct task *end = first; result == 0 && first < last; first = end) {
        while (end < last && end->fixture == first->fixture)
            end++;
        result = suite_run(shift, first, end, err);
    }
    device_lock_close(&lock);
    return result;
}

/* The plan's job and this one check out their code separately. A workflow's steps may patch it, and do so
 * every night alike. */
static bool is_off_plan(const struct run_request *request, const struct measured_code *code) {
    const struct run_info *planned = &request->plan->run;
    if (planned->trial || !planned->commit || !code->commit)
        return false;
    return !text_equal(planned->commit, code->commit) || (code->dirty && !request->in_workflow);
}

static struct job describe_job(struct shift *shift, const struct run_request *request, int job_attempt) {
    struct arena *arena = shift->arena;
    const struct shard *shard = &shift->agenda.shard;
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
        .deadline_seconds = shift->deadline - request->started,
        .head = shift->sides[SIDE_HEAD].code,
        .base = shift->sides[SIDE_BASE].code,
        .off_plan = is_off_plan(request, &shift->sides[SIDE_HEAD].code),
    };
}

static int open_journal(struct shift *shift, const struct run_request *request, struct error *err) {
    if (journal_create(shift->arena, &shift->journal, request->folder, request->plan, &shift->job, err))
        return -1;
    char *absolute = realpath(shift->journal.folder, NULL);
    shift->absolute_folder = arena_copy(shift->arena, absolute);
    free(absolute);
    return shift->absolute_folder ? 0 : fail_system(err, "%s: %s", shift->journal.folder, strerror(errno));
}

static void claim_devices(const struct shift *shift, struct device_claim *claim, const struct unit *unit,
                          enum side side) {
    struct pairs env = {0};
    pairs_set_all(shift->arena, &env, &unit->env);
    pairs_set_all(shift->arena, &env, &shift->sides[side].given);
    device_claim_add(shift->arena, claim, &shift->environment, &env);
}

static int run_job(struct shift *shift, const struct run_request *request, int job_attempt,
                   struct error *err) {
    struct device_claim claim = {0};
    EACH (task, &shift->agenda) {
        claim_devices(shift, &claim, task->unit, SIDE_HEAD);
        if (task->terms.base)
            claim_devices(shift, &claim, task->terms.base, SIDE_BASE);
    }
    shift->secrets = secrets_gather(shift->arena, shift->plan, &shift->agenda, shift->sides);
    shift->job = describe_job(shift, request, job_attempt);
    if (shift->job.off_plan)
        say("note: this checkout is not the commit that was planned, %.12s, so the run is a trial",
            shift->plan->run.commit);
    for (int side = 0; side < SIDE_COUNT && shift->plan->paired.pairs; side++)
        shift->sides[side].state = path_join(shift->arena, shift->spool.folder, side_names[side]);
    struct host_probe probe = {.environment = &shift->environment,
                               .own = &shift->agenda.items[0].fixture->env,
                               .claim = &claim,
                               .masker = shift->secrets.masker,
                               .signals = shift->signals,
                               .deadline = shift->deadline};
    shift->job.host = host_describe(shift->arena, &probe, &shift->stopped);
    int result = open_journal(shift, request, err);
    if (result == 0) {
        shift->progress = progress_begin(&shift->agenda, &shift->job, shift->deadline);
        result = run_agenda(shift, &claim, err);
        struct error later;
        result |=
            journal_finish(&shift->journal, result ? err->message : shift->stopped, result ? &later : err);
    }
    journal_close(&shift->journal);
    return result;
}

static void list_problems(const struct shift *shift, struct strings *problems) {
    struct arena *arena = shift->arena;
    const char *unrun = NULL;
    EACH (task, &shift->agenda)
        if (task->verdict.status == STATUS_NOT_RUN && !text_equal(unrun, task->verdict.reason))
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "units were not run: %s", unrun = task->verdict.reason));
    EACH (task, &shift->agenda)
        if (!status_is_fine(task->verdict.status) && task->verdict.status != STATUS_NOT_RUN)
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "%s: %s: %s", unit_label(arena, &task->unit->key),
                                   status_names[task->verdict.status], task->verdict.reason));
}

int runner_run(struct arena *arena, const struct run_request *request, struct signals *signals,
               struct strings *problems, struct error *err) {
    struct side_place sides[SIDE_COUNT];
    struct shift shift = {.arena = arena,
                          .signals = signals,
                          .plan = request->plan,
                          .sides = sides,
                          .environment = environment_inherit(arena)};
    struct results earlier;
    if (agenda_choose(arena, &shift.agenda, request->plan, request->shard, err) ||
        sides_resolve(arena, sides, request->sides, request->plan->paired.pairs > 0, err) ||
        folder_make(request->folder, err))
        return -1;
    const struct job resumer = {.head = sides[SIDE_HEAD].code, .base = sides[SIDE_BASE].code};
    if (results_load(arena, &earlier, request->plan, request->folder, &resumer, err))
        return -1;
    if (earlier.outdated)
        say("%s has results from other code or other side options, so those units are measured again",
            request->folder);
    say_warnings(&earlier.warnings);
    agenda_fill(arena, &shift.agenda, request->plan, &earlier.record);
    if (shift.agenda.shard.node)
        pairs_set(arena, &shift.environment.inherited, "KERNLAP_NODE", shift.agenda.shard.node);
    shift.latest_date = earlier.latest_date;
    shift.deadline = request->started + agenda_deadline(&shift.agenda, request->deadline_seconds,
                                                        request->in_workflow, request->job_seconds_used);
    if (spool_open(arena, &shift.spool, request->folder, err))
        return -1;
    int result = 0;
    if (shift.agenda.count)
        result = run_job(&shift, request, earlier.latest_job_attempt, err);
    else
        say("nothing to run: every unit of this shard has succeeded in this run, or is skipped");
    spool_leave(&shift.spool);
    if (result)
        return -1;
    progress_finish(&shift.agenda, clock_seconds() - request->started, request->folder);
    list_problems(&shift, problems);
    return problems->count || signals->received ? EXIT_VERDICT : EXIT_FINE;
}
