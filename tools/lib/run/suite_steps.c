#include "run/suite_steps.h"

#include <math.h>

#include "base/clock.h"
#include "base/program.h"
#include "model/limits.h"
#include "run/isolation.h"

/* Cleanup also runs after the deadline, out of the job's reserve: for this share of the deadline's length,
 * within these bounds. */
#define OVERTIME_SHARE 0.01
#define LEAST_OVERTIME 5.0
#define MOST_OVERTIME 60.0

static int start(struct shift *shift, struct step *step, const struct fixture *fixture, enum side side,
                 const char *name, struct error *err) {
    struct arena *arena = shift->arena;
    const char *whose = shift->plan->paired.pairs ? arena_printf(arena, " (%s)", side_names[side]) : "";
    const char *stem = shift_file_stem(shift, arena, arena_printf(arena, "%s%s", name, whose));
    step->env =
        environment_build(arena, &shift->environment, &fixture->env, &shift->sides[side].overlay, NULL);
    step->folder = shift->sides[side].folder;
    step->masker = shift->secrets.masker;
    step->spool = &shift->spool;
    step->log_path = arena_printf(arena, "%s/%s.log", shift->journal.folder, stem);
    if (!step->is_ours)
        say("%s of %s%s", name, fixture->suite, whose);
    return step_run(arena, step, shift->signals, err);
}

/* Sets `fault` to the reason for not going on, if the step itself failed. */
static int end(struct shift *shift, struct step *step, const char *name, const char **fault,
               struct error *err) {
    int result = shift_end_step(shift, shift->arena, step, name, err);
    if (step->ending != STATUS_OK) {
        const char *reason = arena_printf(shift->arena, "%s %s: %s", name,
                                          step->interrupted ? "did not finish" : "failed", step->reason);
        say("  %s", reason);
        progress_show_tail(step);
        *fault = *fault ? *fault : reason;
    }
    return result;
}

int check_health(struct shift *shift, const struct fixture *fixture, struct error *err) {
    struct step step = {.command = &fixture->health, .limit = HEALTH_LIMIT, .deadline = shift->deadline};
    if (!command_is_set(&fixture->health) || shift_must_stop(shift))
        return 0;
    if (start(shift, &step, fixture, SIDE_HEAD, "health", err))
        return -1;
    return end(shift, &step, "health", &shift->stopped, err);
}

/* Runs one of the commands for the side's Python environment. */
static int run_for_python(struct shift *shift, struct stage *stage, const struct command *command,
                          struct error *err) {
    static const char name[] = "the Python environment";
    struct side_place *side = &shift->sides[stage->side];
    struct step step = {
        .command = command, .limit = HEALTH_LIMIT, .deadline = shift->deadline, .is_ours = true};
    isolation_use_python(shift->arena, side, &shift->environment, false);
    if (start(shift, &step, stage->fixture, stage->side, name, err))
        return -1;
    stage->has_python = isolation_has_python(shift->arena, side);
    isolation_use_python(shift->arena, side, &shift->environment, stage->has_python);
    return stage->has_python ? end(shift, &step, name, &stage->fault, err)
                             : shift_end_step(shift, shift->arena, &step, name, err);
}

/* Sides that share a folder and install nothing have no code of their own to keep apart. */
static int isolate(struct shift *shift, struct stage *stage, struct error *err) {
    struct side_place *side = &shift->sides[stage->side];
    struct command command;
    isolation_set_caches(shift->arena, side, &shift->environment, &stage->fixture->env);
    if (!command_is_set(&stage->fixture->setup) &&
        text_equal(shift->sides[SIDE_BASE].folder, shift->sides[SIDE_HEAD].folder))
        return 0;
    return isolation_make_python(shift->arena, &command, side, err)
               ? -1
               : run_for_python(shift, stage, &command, err);
}

static int set_up(struct shift *shift, struct stage *stage, struct error *err) {
    stage->fault = NULL;
    stage->setup = (struct step){.command = &stage->fixture->setup, .deadline = shift->deadline};
    if (start(shift, &stage->setup, stage->fixture, stage->side, "setup", err))
        return -1;
    stage->setup_lives = stage->setup.ending == STATUS_OK;
    return stage->setup_lives ? 0 : end(shift, &stage->setup, "setup", &stage->fault, err);
}

int stage_enter(struct shift *shift, struct stage *stage, struct error *err) {
    stage->entered = !shift_must_stop(shift);
    if (stage->entered && shift->sides[stage->side].state && isolate(shift, stage, err))
        return -1;
    if (!stage->entered || stage->fault || !command_is_set(&stage->fixture->setup))
        return 0;
    if (set_up(shift, stage, err))
        return -1;
    /* The base has been built before, so its failure may well be a download's. That must not fail the head.
     */
    bool try_again = stage->fault && stage->side == SIDE_BASE && !shift_must_stop(shift);
    return try_again ? set_up(shift, stage, err) : 0;
}

int stage_seal(struct shift *shift, struct stage *stage, struct error *err) {
    if (!stage->has_python || stage->fault || shift_must_stop(shift))
        return 0;
    struct strings strangers = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        LIST_PUSH(shift->arena, &strangers, shift->sides[side].folder);
    struct command command = isolation_seal_python(shift->arena, &shift->sides[stage->side], &strangers);
    return run_for_python(shift, stage, &command, err);
}

static int clean_up(struct shift *shift, const struct stage *stage, struct error *err) {
    double overtime = fmin(fmax(OVERTIME_SHARE * shift->job.deadline_seconds, LEAST_OVERTIME), MOST_OVERTIME);
    struct step step = {.command = &stage->fixture->cleanup,
                        .limit = CLEANUP_LIMIT,
                        .deadline = fmax(shift->deadline, clock_seconds()) + overtime,
                        .despite_signals = true};
    if (start(shift, &step, stage->fixture, stage->side, "cleanup", err))
        return -1;
    return end(shift, &step, "cleanup", &(const char *){NULL}, err);
}

int stage_leave(struct shift *shift, struct stage *stage, struct error *err) {
    struct error later; /* the first fault is the one to report */
    int result = stage->entered && command_is_set(&stage->fixture->cleanup) ? clean_up(shift, stage, err) : 0;
    if (stage->setup_lives)
        result |= shift_end_step(shift, shift->arena, &stage->setup, "setup", result ? &later : err);
    return result;
}
