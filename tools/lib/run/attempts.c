#include "run/suite_run.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/program.h"
#include "mask/stream.h"
#include "model/limits.h"
#include "run/harvest.h"

/* Dates rise strictly, even if the clock is set back, because they decide which attempt counts. */
static struct attempt new_attempt(struct job_state *state, struct turn_at_unit turn) {
    int64_t now = date_now();
    state->latest_date = now > state->latest_date ? now : state->latest_date + 1;
    return (struct attempt){.unit = turn.task->unit->key.id,
                            .side = turn.side,
                            .pair = turn.pair,
                            .build = state->plan->paired.pairs ? state->sides[turn.side].build : 0,
                            .job = state->job.id,
                            .job_attempt = state->job.attempt,
                            .date = state->latest_date};
}

/* On a full disk every benchmark fails to write, which must not read as that many failed kernels. */
static int check_disk(const char *folder, struct error *err) {
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && disk.f_blocks && !(geteuid() ? disk.f_bavail : disk.f_bfree))
        return fail_system(err, "%s: %s", folder, strerror(ENOSPC));
    return 0;
}

/* Warnings quote names of files and parts of lines, in which doubtful secrets are not masked yet. */
static void warn(const struct job_state *state, struct arena *arena, const char *warning) {
    say("  warning: %s", mask_text(arena, state->secrets.masker, MASK_PROSE, warning));
}

static void conclude(const struct job_state *state, struct arena *arena, struct attempt *attempt,
                     const struct step *step, const struct harvest *harvest, struct result_lines lines) {
    const char *fault = harvest->fault ? harvest->fault : lines.fault;
    bool failed_by_line = step->ending == STATUS_OK && fault;
    const char *reason = failed_by_line ? fault : step->reason ? step->reason : harvest->absence;
    attempt->rows = lines.rows;
    attempt->out_of_time = step->interrupted && step->ending == STATUS_TIMEOUT;
    attempt->seconds = step->seconds;
    attempt->interrupted = step->interrupted;
    attempt->ending = failed_by_line ? STATUS_FAILED : step->ending;
    attempt->reason = mask_text(arena, state->secrets.masker, MASK_PROSE, reason);
    if (lines.slip)
        warn(state, arena, lines.slip);
}

static void set_result(struct job_state *state, struct task *task, struct explained_status result) {
    const struct unit_key *key = &task->unit->key;
    result.reason = arena_copy(state->arena, result.reason);
    task->result = excuse_competitor(state->arena, key, &key->params, result);
}

static const struct unit *unit_of(struct turn_at_unit turn) {
    return turn.side == SIDE_BASE ? turn.task->terms.base : turn.task->unit;
}

/* What the side's slowest good process took, or 0 if it has had none. The first of a build may have to tune.
 */
static double longest_good_process(const struct pairing *pairing, enum side side) {
    double longest = 0;
    EACH (pair, pairing) {
        const struct attempt *attempt = side == SIDE_BASE ? &pair->base : &pair->head;
        if (attempt->ending == STATUS_OK)
            longest = fmax(longest, attempt->seconds);
    }
    return longest;
}

/* The unit's own limit, or one that keeps a hang from taking every other unit's pairs. Until the base has
 * shown its time, it must leave the head as long as it takes itself: the head may be the cure for its hang.
 */
static double limit_of(const struct job_state *state, struct turn_at_unit turn) {
    const struct task *task = turn.task;
    const double longest = longest_good_process(&task->pairing, turn.side);
    if (task->unit->timeout_seconds > 0 || (longest == 0 && turn.side == SIDE_HEAD))
        return task->limit;
    double limit =
        fmax((state->deadline - clock_seconds()) / 2, task->unit->estimate_seconds + UNIT_OVERHEAD);
    if (longest > 0)
        limit = timeout_after(longest);
    return task->limit > 0 ? fmin(limit, task->limit) : limit;
}

static struct step unit_step(const struct job_state *state, struct arena *arena, struct turn_at_unit turn,
                             const struct attempt *attempt, struct harvest *harvest) {
    const struct unit *unit = harvest->unit;
    const struct side_place *place = &state->sides[turn.side];
    return (struct step){.command = &unit->command,
                         .env = environment_build(arena, &state->environment, &unit->env, &place->overlay,
                                                  harvest->spool_stem),
                         .folder = place->folder,
                         .masker = state->secrets.masker,
                         .spool = &state->spool,
                         .log_path = path_join(arena, state->journal.folder, attempt->log),
                         .output_path = harvest->output_path,
                         .lines_from = harvest->spooled_lines,
                         .lines_to = harvest->lines_path,
                         .rescue = {harvest_rescue, harvest},
                         .limit = limit_of(state, turn),
                         .deadline = state->deadline};
}

/* Gives the attempt's verdict. If it failed for no cause of its own while a disk was full or faulty, the disk
 * is blamed. `disk_result` and `err` say what is known of the disks so far. */
static struct explained_status judge_attempt(const struct job_state *state, struct arena *arena,
                                             struct attempt *attempt, const struct unit *unit,
                                             int *disk_result, struct error *err) {
    struct explained_status ending = attempt_status(arena, attempt, &unit->key);
    if (status_is_fine(ending.status) || ending.status == STATUS_INCORRECT)
        return ending;
    if (*disk_result == 0 && (check_disk(state->journal.folder, err) || check_disk(state->spool.folder, err)))
        *disk_result = -1;
    if (*disk_result == 0)
        return ending;
    attempt->ending = STATUS_FAILED;
    attempt->interrupted = true;
    attempt->reason = arena_printf(arena, "the runner's disk failed it: %s", err->message);
    return (struct explained_status){attempt->ending, attempt->reason};
}

/* Until this the keeper stands by with the originals, in case run-shard is killed. */
static void let_go(const struct job_state *state, struct arena *arena, struct harvest *harvest,
                   struct step *step, bool files_are_kept) {
    harvest_restore(arena, harvest);
    if (files_are_kept) {
        process_release(&step->process);
        harvest_clear_spool(arena, harvest);
    } else {
        process_hand_over(&step->process);
        say("  $KERNLAP_FILES is still being copied, in the background");
    }
    EACH (warning, &harvest->warnings)
        warn(state, arena, *warning);
}

/* A benchmark that says that it ran on the processor has no use for the GPU. */
static bool ran_on_cpu(const struct job_state *state, const struct attempt *attempt) {
    EACH (row, &attempt->rows)
        if (!row->device ||
            (!text_equal(row->device, state->job.host.cpu) && strcasecmp(row->device, "cpu") != 0))
            return false;
    return attempt->rows.count > 0;
}

static void note_gpu(struct job_state *state, struct arena *arena, struct attempt *attempt,
                     const char *repeats) {
    attempt->gpu = gpu_watch_end(&state->watch, arena);
    attempt->gpu.disturbance = ran_on_cpu(state, attempt) ? NULL
                                                          : mask_text(arena, state->secrets.masker,
                                                                      MASK_PROSE, attempt->gpu.disturbance);
    attempt->gpu.repeats = repeats;
    attempt->gpu.name = state->lane ? state->lane->device.host_name : NULL;
}

/* Sets `died` if the device may be to blame: the process ended badly, or the benchmark said that it failed.
 */
static int run_attempt(struct job_state *state, struct arena *arena, struct turn_at_unit turn,
                       const char *repeats, struct attempt *attempt, bool *died, struct error *err) {
    const struct unit *unit = unit_of(turn);
    const char *label = unit_label(arena, &unit->key);
    const char *stem = job_file_stem(
        state, arena, turn.pair ? arena_printf(arena, "%s %s", side_names[turn.side], label) : label);
    *attempt = new_attempt(state, turn);
    attempt->number = ++turn.task->attempts;
    attempt->log = arena_printf(arena, "%s.log", stem);
    attempt->lines = arena_printf(arena, "%s" RESULTS_ENDING, stem);
    struct harvest harvest = {.unit = unit,
                              .masker = state->secrets.masker,
                              .work_folder = state->sides[turn.side].folder,
                              .spool_stem = path_join(arena, state->spool.folder, stem),
                              .kept_stem = path_join(arena, state->absolute_folder, stem)};
    if (turn.task->is_profile && folder_make(arena_printf(arena, "%s" FILES_ENDING, harvest.spool_stem), err))
        return -1;
    harvest_prepare(arena, &harvest);
    struct step step = unit_step(state, arena, turn, attempt, &harvest);
    gpu_watch_begin(&state->watch);
    if (journal_start(&state->journal, attempt, err) || step_run(arena, &step, state->signals, err)) {
        gpu_watch_end(&state->watch, arena);
        harvest_restore(arena, &harvest);
        return -1;
    }

    int disk_result = job_end_step(state, arena, &step, label, err);
    struct result_lines lines = harvest_gather(arena, &harvest, &step);
    bool files_are_kept = harvest_keep_files(arena, &harvest, state->signals);
    if (disk_result == 0 && harvest.disk_fault)
        disk_result = fail_system(err, "%s", harvest.disk_fault);
    conclude(state, arena, attempt, &step, &harvest, lines);
    note_gpu(state, arena, attempt, repeats);
    struct explained_status ending = judge_attempt(state, arena, attempt, unit, &disk_result, err);
    /* A later pair that is cut off takes nothing from the earlier ones, nor a failed repeat from its first.
     */
    if (turn.side == SIDE_HEAD && !(attempt->interrupted && turn.task->pairing.count) &&
        !(repeats && attempt->ending != STATUS_OK))
        set_result(state, turn.task, ending);
    turn.task->started |= turn.side == SIDE_HEAD;
    *died = step.ending != STATUS_OK || ending.status == STATUS_FAILED;

    int journal_result =
        journal_end(&state->journal, attempt, err); /* first, so that what is shown is kept */
    let_go(state, arena, &harvest, &step, files_are_kept);
    if (journal_result)
        return -1;
    progress_attempt_ended(attempt, label, ending, &step);
    return disk_result;
}

/* After a unit has died, the units that follow must not be blamed for a dead device. */
static int check_device(struct job_state *state, struct task *task, struct error *err) {
    if (job_must_stop(state))
        return 0;
    const char *lost = gpu_watch_lost_gpu(&state->watch);
    if (lost)
        state->stopped =
            arena_printf(state->arena, "the host is faulty: it no longer lists the GPU %s", lost);
    const int result = check_health(state, task->fixture, err);
    task->device_faults += job_has_failed(state);
    return result;
}

/* A good attempt that was disturbed is made once more, unless that would cost other units their turn. */
static int repeat_if_disturbed(struct job_state *state, struct arena *arena, struct turn_at_unit turn,
                               struct attempt *counted, struct error *err) {
    struct attempt repeat;
    bool died = false;
    if (!counted->gpu.disturbance || counted->ending != STATUS_OK || job_must_stop(state) ||
        attempt_status(arena, counted, &unit_of(turn)->key).status != STATUS_OK ||
        !progress_has_time_for(&state->progress, turn.task, counted->seconds))
        return 0;
    say("  measuring %s again, as the GPU was disturbed: %s", unit_label(arena, &unit_of(turn)->key),
        counted->gpu.disturbance);
    if (run_attempt(state, arena, turn, counted->gpu.disturbance, &repeat, &died, err))
        return -1;
    *counted = *attempt_that_counts(counted, &repeat);
    return died ? check_device(state, turn.task, err) : 0;
}

int attempts_run(struct job_state *state, struct arena *arena, struct turn_at_unit turn,
                 struct attempt *counted, struct error *err) {
    const struct unit *unit = unit_of(turn);
    for (int retry = 0; retry <= unit->retries; retry++) {
        struct attempt attempt;
        bool died = false;
        if (turn.pair)
            progress_side_starts(&state->progress, unit, turn.side, retry);
        else
            progress_task_starts(&state->progress, turn.task, retry);
        if (run_attempt(state, arena, turn, NULL, &attempt, &died, err) ||
            (died && check_device(state, turn.task, err)))
            return -1;
        *counted = retry ? *attempt_that_counts(counted, &attempt) : attempt;
        /* Trying a wrong answer again until it passes would hide a race. */
        enum status status = attempt_status(arena, &attempt, &unit->key).status;
        if (status_is_fine(status) || status == STATUS_INCORRECT || job_must_stop(state))
            break;
    }
    return repeat_if_disturbed(state, arena, turn, counted, err);
}

int attempts_forgo(struct job_state *state, struct task *task, enum side side, const char *reason,
                   struct error *err) {
    struct attempt attempt = new_attempt(state, (struct turn_at_unit){task, side, 0});
    attempt.ending = STATUS_NOT_RUN;
    attempt.reason = reason;
    attempt.out_of_time = state->out_of_time && reason == state->stopped;
    if (side == SIDE_HEAD && !task->pairing.count)
        set_result(state, task, (struct explained_status){STATUS_NOT_RUN, reason});
    return journal_end(&state->journal, &attempt, err);
}
