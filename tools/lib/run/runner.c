#include "run/runner.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/program.h"
#include "base/quantity.h"
#include "model/journal.h"
#include "model/limits.h"
#include "model/results.h"
#include "run/harvest.h"
#include "run/host.h"
#include "run/progress.h"

#define LOCK_POLL 0.02

/* Cleanup also runs after the deadline, out of the job's reserve: for this share of the deadline's length,
 * within these bounds. */
#define OVERTIME_SHARE 0.01
#define LEAST_OVERTIME 5.0
#define MOST_OVERTIME 60.0

struct runner {
    struct arena *arena;
    struct signals *signals;
    struct agenda agenda;
    struct environment environment;
    struct job job;
    struct journal_writer journal;
    const char *absolute_folder; /* the journal's, as commands may change directory */
    struct progress progress;
    double deadline;
    int64_t latest_date;
    size_t files_named;
    const char *stopped; /* why no further unit may start */
};

static bool must_stop(struct runner *runner) {
    if (!runner->stopped && signals_arrived(runner->signals))
        runner->stopped =
            arena_printf(runner->arena, "the job was cancelled by %s", runner->signals->received);
    if (!runner->stopped && clock_seconds() >= runner->deadline)
        runner->stopped = arena_printf(runner->arena, "the shard reached its deadline of %s",
                                       duration_text(runner->arena, runner->job.deadline_seconds));
    return runner->stopped != NULL;
}

/* Dates rise strictly, even if the clock is set back, because they decide which attempt counts. */
static struct attempt new_attempt(struct runner *runner, const struct task *task) {
    int64_t now = date_now();
    runner->latest_date = now > runner->latest_date ? now : runner->latest_date + 1;
    return (struct attempt){.unit = task->unit->key.id,
                            .job = runner->job.id,
                            .job_attempt = runner->job.attempt,
                            .date = runner->latest_date};
}

static const char *file_stem(struct runner *runner, struct arena *arena, const char *label) {
    return arena_printf(arena, "%03zu-%s", ++runner->files_named, text_slug(arena, label, 100));
}

static int end_step(struct runner *runner, struct arena *arena, struct step *step, const char *label,
                    struct error *err) {
    int result = step_end(arena, step, runner->signals, err);
    if (step->stubborn && !must_stop(runner))
        runner->stopped =
            arena_printf(runner->arena, "a process of %s cannot be killed, and may hold the device", label);
    return result;
}

static int start_suite_step(struct runner *runner, struct step *step, const struct fixture *fixture,
                            const char *name, struct error *err) {
    struct arena *arena = runner->arena;
    step->env = environment_build(arena, &runner->environment, &fixture->env, NULL);
    step->log_path = arena_printf(arena, "%s/%s.log", runner->journal.folder, file_stem(runner, arena, name));
    say("%s of %s", name, fixture->suite);
    return step_run(arena, step, runner->signals, err);
}

/* Sets `fault` to the reason for not going on, if the step itself failed. */
static int end_suite_step(struct runner *runner, struct step *step, const char *name, const char **fault,
                          struct error *err) {
    int result = end_step(runner, runner->arena, step, name, err);
    if (step->ending != STATUS_OK) {
        const char *reason = arena_printf(runner->arena, "%s %s: %s", name,
                                          step->interrupted ? "did not finish" : "failed", step->reason);
        say("  %s", reason);
        progress_show_tail(step);
        *fault = *fault ? *fault : reason;
    }
    return result;
}

static int check_health(struct runner *runner, const struct fixture *fixture, struct error *err) {
    struct step step = {.command = &fixture->health, .limit = HEALTH_LIMIT, .deadline = runner->deadline};
    if (!command_is_set(&fixture->health) || must_stop(runner))
        return 0;
    if (start_suite_step(runner, &step, fixture, "health", err))
        return -1;
    return end_suite_step(runner, &step, "health", &runner->stopped, err);
}

/* A failure here is shown, but takes nothing from the measurements before it. */
static int clean_up(struct runner *runner, const struct fixture *fixture, struct error *err) {
    double overtime =
        fmin(fmax(OVERTIME_SHARE * runner->job.deadline_seconds, LEAST_OVERTIME), MOST_OVERTIME);
    struct step step = {.command = &fixture->cleanup,
                        .limit = CLEANUP_LIMIT,
                        .deadline = fmax(runner->deadline, clock_seconds()) + overtime,
                        .despite_signals = true};
    if (!command_is_set(&fixture->cleanup))
        return 0;
    if (start_suite_step(runner, &step, fixture, "cleanup", err))
        return -1;
    return end_suite_step(runner, &step, "cleanup", &(const char *){NULL}, err);
}

/* On a full disk every benchmark fails to write, which must not read as that many failed kernels. */
static int check_disk(const struct runner *runner, struct error *err) {
    struct statvfs disk;
    if (statvfs(runner->journal.folder, &disk) == 0 && disk.f_blocks &&
        !(geteuid() ? disk.f_bavail : disk.f_bfree))
        return fail_system(err, "%s: %s", runner->journal.folder, strerror(ENOSPC));
    return 0;
}

static void conclude(struct arena *arena, struct attempt *attempt, const struct step *step,
                     struct harvest *harvest) {
    struct result_lines lines = harvest_gather(arena, harvest, step);
    bool failed_by_line = step->ending == STATUS_OK && lines.fault;
    attempt->rows = lines.rows;
    attempt->seconds = step->seconds;
    attempt->interrupted = step->interrupted;
    attempt->ending = failed_by_line ? STATUS_FAILED : step->ending;
    attempt->reason = failed_by_line ? lines.fault : step->reason ? step->reason : harvest->absence;
    EACH (warning, &harvest->warnings)
        say("  warning: %s", *warning);
    if (lines.repeated)
        say("  warning: %s was written more than once, and the values were pooled; add \"params\" if they "
            "are "
            "different cases",
            lines.repeated);
}

/* Sets `died` if the device may be to blame: the process ended badly, or the benchmark said that it failed.
 */
static int run_attempt(struct runner *runner, struct arena *scratch, struct task *task, bool *died,
                       struct error *err) {
    const struct unit *unit = task->unit;
    const char *label = unit_label(scratch, &unit->key), *stem = file_stem(runner, scratch, label);
    struct attempt attempt = new_attempt(runner, task);
    attempt.number = ++task->attempts;
    attempt.log = arena_printf(scratch, "%s.log", stem);
    attempt.lines = arena_printf(scratch, "%s.jsonl", stem);
    const char *lines_path = path_join(scratch, runner->absolute_folder, attempt.lines);
    struct harvest harvest = {.unit = unit, .lines_path = lines_path};
    harvest_prepare(scratch, &harvest);
    struct step step = {.command = &unit->command,
                        .env = environment_build(scratch, &runner->environment, &unit->env, lines_path),
                        .log_path = path_join(scratch, runner->journal.folder, attempt.log),
                        .output_path = harvest.output_path,
                        .limit = task->limit,
                        .deadline = runner->deadline};
    if (journal_start(&runner->journal, &attempt, err) || step_run(scratch, &step, runner->signals, err)) {
        harvest_abandon(scratch, &harvest);
        return -1;
    }
    int disk_result = end_step(runner, scratch, &step, label, err);
    conclude(scratch, &attempt, &step, &harvest);
    struct verdict verdict = attempt_verdict(scratch, &attempt, &unit->key);
    bool unexplained = !status_is_fine(verdict.status) && verdict.status != STATUS_INCORRECT;
    if (unexplained && !disk_result)
        disk_result = check_disk(runner, err);
    if (unexplained && disk_result) {
        attempt.ending = STATUS_FAILED;
        attempt.interrupted = true;
        attempt.reason = arena_printf(scratch, "the runner's disk failed it: %s", err->message);
        verdict = (struct verdict){attempt.ending, attempt.reason};
    }
    task->verdict = (struct verdict){verdict.status, arena_copy(runner->arena, verdict.reason)};
    *died = step.ending != STATUS_OK || verdict.status == STATUS_FAILED;
    progress_attempt_ended(&attempt, verdict, &step);
    return journal_end(&runner->journal, &attempt, err) ? -1 : disk_result;
}

static int run_task(struct runner *runner, struct task *task, struct error *err) {
    double start = clock_seconds();
    for (int retry = 0; retry <= task->unit->retries; retry++) {
        struct arena scratch = {0};
        bool died = false;
        progress_task_starts(&runner->progress, task, retry);
        int result = run_attempt(runner, &scratch, task, &died, err);
        arena_free(&scratch);
        if (result || (died && check_health(runner, task->fixture, err)))
            return -1;
        /* Trying a wrong answer again until it passes would hide a race. */
        if (status_is_fine(task->verdict.status) || task->verdict.status == STATUS_INCORRECT ||
            must_stop(runner))
            break;
    }
    progress_task_ended(&runner->progress, task, clock_seconds() - start);
    return 0;
}

static int leave_unrun(struct runner *runner, struct task *task, const struct task *end, const char *reason,
                       struct error *err) {
    if (task < end)
        say("%td unit%s not run: %s", end - task, plural((size_t)(end - task)), reason);
    for (; task < end; task++) {
        struct attempt attempt = new_attempt(runner, task);
        attempt.ending = STATUS_NOT_RUN;
        attempt.reason = reason;
        task->verdict = (struct verdict){STATUS_NOT_RUN, reason};
        runner->progress.done++;
        if (journal_end(&runner->journal, &attempt, err))
            return -1;
    }
    return 0;
}

static int run_tasks(struct runner *runner, struct task *task, const struct task *end, struct error *err) {
    if (check_health(runner, task->fixture, err))
        return -1;
    for (; task < end && !must_stop(runner); task++)
        if (run_task(runner, task, err))
            return -1;
    return leave_unrun(runner, task, end, runner->stopped, err);
}

/* Setup comes before health, which may ask a server that setup started. Cleanup follows whatever happened. */
static int run_suite(struct runner *runner, struct task *first, const struct task *end, struct error *err) {
    const struct fixture *fixture = first->fixture;
    struct step setup = {.command = &fixture->setup, .deadline = runner->deadline};
    bool has_setup = command_is_set(&fixture->setup);
    const char *fault = NULL;
    if (must_stop(runner))
        return leave_unrun(runner, first, end, runner->stopped, err);
    if (has_setup && start_suite_step(runner, &setup, fixture, "setup", err))
        return -1;
    int result = 0;
    if (setup.ending == STATUS_OK)
        result = run_tasks(runner, first, end, err);
    else if (end_suite_step(runner, &setup, "setup", &fault, err) ||
             leave_unrun(runner, first, end, fault, err))
        result = -1;
    struct error later; /* the first fault is the one to report */
    result |= clean_up(runner, fixture, result ? &later : err);
    if (has_setup && setup.ending == STATUS_OK)
        result |= end_step(runner, runner->arena, &setup, "setup", result ? &later : err);
    return result;
}

static int wait_for_device(struct runner *runner, const struct device_lock *lock,
                           const struct device_claim *claim, struct error *err) {
    int taken = device_lock_try(lock, claim, err);
    if (taken == 0)
        say("waiting: another job on this host is measuring on the device (%s)", lock->path);
    while (taken == 0 && !must_stop(runner)) {
        signals_wait(runner->signals, -1, fmin(clock_seconds() + LOCK_POLL, runner->deadline));
        taken = device_lock_try(lock, claim, err);
    }
    if (taken == 0)
        runner->stopped =
            arena_printf(runner->arena, "%s while another job on this host held the device", runner->stopped);
    return taken < 0 ? -1 : 0;
}

static int run_agenda(struct runner *runner, const struct device_claim *claim, struct error *err) {
    struct device_lock lock = {.fd = -1};
    struct task *first = runner->agenda.items, *last = first + runner->agenda.count;
    int result = device_lock_open(&lock, err) || wait_for_device(runner, &lock, claim, err) ? -1 : 0;
    for (struct task *end = first; result == 0 && first < last; first = end) {
        while (end < last && end->fixture == first->fixture)
            end++;
        result = run_suite(runner, first, end, err);
    }
    device_lock_close(&lock);
    return result;
}

static struct job describe_job(struct runner *runner, const struct run_request *request,
                               const struct device_claim *claim, int job_attempt) {
    struct arena *arena = runner->arena;
    const struct shard *shard = &runner->agenda.shard;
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
        .deadline_seconds = runner->deadline - request->started,
        .host = host_describe(arena, &runner->environment, &runner->agenda.items[0].fixture->env, claim,
                              runner->signals, runner->deadline),
    };
}

static int open_journal(struct runner *runner, const struct run_request *request, struct error *err) {
    if (journal_create(runner->arena, &runner->journal, request->folder, request->plan, &runner->job, err))
        return -1;
    char *absolute = realpath(runner->journal.folder, NULL);
    runner->absolute_folder = arena_copy(runner->arena, absolute);
    free(absolute);
    return runner->absolute_folder ? 0 : fail_system(err, "%s: %s", runner->journal.folder, strerror(errno));
}

static int run_job(struct runner *runner, const struct run_request *request, int job_attempt,
                   struct error *err) {
    struct device_claim claim = {0};
    EACH (task, &runner->agenda)
        device_claim_add(runner->arena, &claim, &runner->environment, &task->unit->env);
    runner->job = describe_job(runner, request, &claim, job_attempt);
    int result = open_journal(runner, request, err);
    if (result == 0) {
        runner->progress = progress_begin(&runner->agenda, &runner->job, runner->deadline);
        result = run_agenda(runner, &claim, err);
        struct error later;
        result |=
            journal_finish(&runner->journal, result ? err->message : runner->stopped, result ? &later : err);
    }
    journal_close(&runner->journal);
    return result;
}

static void list_problems(const struct runner *runner, struct strings *problems) {
    struct arena *arena = runner->arena;
    const char *unrun = NULL;
    EACH (task, &runner->agenda)
        if (task->verdict.status == STATUS_NOT_RUN && !text_equal(unrun, task->verdict.reason))
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "units were not run: %s", unrun = task->verdict.reason));
    EACH (task, &runner->agenda)
        if (!status_is_fine(task->verdict.status) && task->verdict.status != STATUS_NOT_RUN)
            LIST_PUSH(arena, problems,
                      arena_printf(arena, "%s: %s: %s", unit_label(arena, &task->unit->key),
                                   status_names[task->verdict.status], task->verdict.reason));
}

int runner_run(struct arena *arena, const struct run_request *request, struct signals *signals,
               struct strings *problems, struct error *err) {
    struct runner runner = {.arena = arena, .signals = signals, .environment = environment_inherit(arena)};
    struct results earlier;
    if (agenda_choose(arena, &runner.agenda, request->plan, request->shard, err) ||
        folder_make(request->folder, err) ||
        results_load(arena, &earlier, request->plan, request->folder, err))
        return -1;
    say_warnings(&earlier.warnings);
    agenda_fill(arena, &runner.agenda, request->plan, &earlier.record);
    runner.latest_date = earlier.latest_date;
    runner.deadline = request->started + agenda_deadline(&runner.agenda, request->deadline_seconds,
                                                         request->in_workflow, request->job_seconds_used);
    if (!runner.agenda.count)
        say("nothing to run: every unit of this shard has succeeded in this run, or is skipped");
    else if (run_job(&runner, request, earlier.latest_job_attempt, err))
        return -1;
    progress_finish(&runner.agenda, clock_seconds() - request->started, request->folder);
    list_problems(&runner, problems);
    return problems->count || signals->received ? EXIT_VERDICT : EXIT_FINE;
}
