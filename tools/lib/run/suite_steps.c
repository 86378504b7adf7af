#include "run/suite_run.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/program.h"
#include "mask/stream.h"
#include "model/limits.h"
#include "run/isolation.h"
#include "run/setup_variables.h"

/* Cleanup also runs after the deadline, out of the job's reserve: for this share of the deadline's length,
 * within these bounds. */
#define OVERTIME_SHARE 0.01
#define LEAST_OVERTIME 5.0
#define MOST_OVERTIME 60.0

static int start(struct job_state *state, struct step *step, const struct fixture *fixture, enum side side,
                 const char *name, struct error *err) {
    struct arena *arena = state->arena;
    const char *whose = state->plan->paired.pairs ? arena_printf(arena, " (%s)", side_names[side]) : "";
    const char *stem = job_file_stem(state, arena, arena_printf(arena, "%s%s", name, whose));
    step->env =
        environment_build(arena, &state->environment, &fixture->env, &state->sides[side].overlay, NULL);
    step->folder = state->sides[side].folder;
    step->masker = state->secrets.masker;
    step->spool = &state->spool;
    step->log_path = arena_printf(arena, "%s/%s.log", state->journal.folder, stem);
    if (!step->is_ours)
        progress_step_starts(arena_printf(arena, "%s of %s%s", name, fixture->suite, whose));
    return step_run(arena, step, state->signals, err);
}

/* Sets `fault` to the reason for not going on, if the step itself failed. */
static int end(struct job_state *state, struct step *step, const char *name, const char **fault,
               struct error *err) {
    int result = job_end_step(state, state->arena, step, name, err);
    if (step->ending != STATUS_OK) {
        const char *reason = arena_printf(state->arena, "%s %s: %s", name,
                                          step->interrupted ? "did not finish" : "failed", step->reason);
        say("  %s", reason);
        progress_show_tail(step);
        *fault = *fault ? *fault : reason;
    }
    return result;
}

int check_health(struct job_state *state, const struct fixture *fixture, struct error *err) {
    struct step step = {.command = &fixture->health, .limit = HEALTH_LIMIT, .deadline = state->deadline};
    if (!command_is_set(&fixture->health) || job_must_stop(state))
        return 0;
    if (start(state, &step, fixture, SIDE_HEAD, "health", err))
        return -1;
    return end(state, &step, "health", &state->stopped, err);
}

/* Runs one of the commands for the side's Python environment. */
static int run_for_python(struct job_state *state, struct stage *stage, const struct command *command,
                          struct error *err) {
    static const char name[] = "the Python environment";
    struct side_place *side = &state->sides[stage->side];
    struct step step = {
        .command = command, .limit = HEALTH_LIMIT, .deadline = state->deadline, .is_ours = true};
    isolation_use_python(state->arena, side, &state->environment, false);
    /* The script must see the environment below the layer, and a PATH from `setup` leads into the layer. */
    const struct pairs from_setup = side->overlay.from_setup;
    side->overlay.from_setup = (struct pairs){0};
    const int result = start(state, &step, stage->fixture, stage->side, name, err);
    side->overlay.from_setup = from_setup;
    if (result)
        return -1;
    stage->has_python = isolation_has_python(state->arena, side);
    isolation_use_python(state->arena, side, &state->environment, stage->has_python);
    return stage->has_python ? end(state, &step, name, &stage->fault, err)
                             : job_end_step(state, state->arena, &step, name, err);
}

/* Sides that share a folder and install nothing have no code of their own to keep apart. */
static int isolate(struct job_state *state, struct stage *stage, struct error *err) {
    struct side_place *side = &state->sides[stage->side];
    struct command command;
    const bool paired = state->plan->paired.pairs > 0;
    if (paired)
        isolation_set_caches(state->arena, side, &state->environment, &stage->fixture->env);
    if (!command_is_set(&stage->fixture->setup) &&
        (!paired || text_equal(state->sides[SIDE_BASE].folder, state->sides[SIDE_HEAD].folder)))
        return 0;
    return isolation_make_python(state->arena, &command, side, err)
               ? -1
               : run_for_python(state, stage, &command, err);
}

static int set_up(struct job_state *state, struct stage *stage, struct error *err) {
    struct arena *arena = state->arena;
    struct overlay *overlay = &state->sides[stage->side].overlay;
    const char *exported = path_join(arena, state->spool.folder, job_file_stem(state, arena, "variables"));
    struct error unusable;
    stage->fault = NULL;
    stage->setup = (struct step){.command = &stage->fixture->setup, .deadline = state->deadline};
    overlay->from_setup = (struct pairs){0};
    pairs_set(arena, &overlay->from_setup, SETUP_ENV_VARIABLE, exported);
    const struct gpu_users earlier = gpu_watch_users(&state->watch, arena);
    if (start(state, &stage->setup, stage->fixture, stage->side, "setup", err))
        return -1;
    gpu_watch_adopt_newcomers(&state->watch, &earlier);
    overlay->from_setup = (struct pairs){0};
    if (setup_variables_read(arena, &overlay->from_setup, exported, &state->secrets, &unusable) &&
        stage->setup.ending == STATUS_OK) {
        stage->setup.ending = STATUS_FAILED;
        stage->setup.reason = arena_copy(arena, unusable.message);
    }
    unlink(exported);
    stage->setup_lives = stage->setup.ending == STATUS_OK;
    return stage->setup_lives ? 0 : end(state, &stage->setup, "setup", &stage->fault, err);
}

/* What the script printed, on one line; NULL if it failed. */
static int ask_version(struct job_state *state, const struct stage *stage, const struct pair *version,
                       const char **answer, struct error *err) {
    enum { LONGEST_VERSION = 200, LARGEST_OUTPUT = 1 << 20 };
    struct arena *arena = state->arena;
    const char *name = arena_printf(arena, "the version of %s", version->key), *fault = NULL;
    struct step step = {.command = &(struct command){.script = version->value},
                        .output_path =
                            path_join(arena, state->spool.folder, job_file_stem(state, arena, "version")),
                        .limit = VERSION_LIMIT,
                        .deadline = state->deadline,
                        .is_ours = true};
    struct text output = {.arena = arena};
    if (start(state, &step, stage->fixture, stage->side, name, err) || end(state, &step, name, &fault, err))
        return -1;
    const bool has_output =
        !fault && file_read(&output, step.output_path, LARGEST_OUTPUT, &(struct error){0}) == 0;
    unlink(step.output_path);
    char *rest =
        has_output
            ? arena_copy(arena, mask_text(arena, state->secrets.masker, MASK_PROSE, text_string(&output)))
            : NULL;
    struct strings words = {0};
    for (const char *word; (word = strsep(&rest, " \t\r\n"));)
        if (*word)
            LIST_PUSH(arena, &words, word);
    /* Some tools give their version on standard error. */
    const char *said = words.count                 ? strings_join(arena, &words, " ")
                       : !fault && step.tail.count ? step.tail.items[0]
                                                   : NULL;
    *answer = said ? text_shorten(arena, text_valid_utf8(arena, said), LONGEST_VERSION) : NULL;
    return 0;
}

int record_versions(struct job_state *state, const struct stage *stage, struct error *err) {
    struct pairs *known = &state->job.versions;
    EACH (version, &stage->fixture->versions) {
        const char *answer = NULL, *name = version->key;
        if (!job_must_stop(state) && ask_version(state, stage, version, &answer, err))
            return -1;
        /* Each of a job's suites may install its own. */
        if (answer && pairs_get(known, name) && !text_equal(pairs_get(known, name), answer))
            name = arena_printf(state->arena, "%s (%s)", name, stage->fixture->suite);
        if (answer)
            pairs_set(state->arena, known, name, answer);
    }
    return stage->fixture->versions.count ? journal_versions(&state->journal, known, err) : 0;
}

/* Sees that the side imports no other's code, and sets `fault` if it would. */
static int seal(struct job_state *state, struct stage *stage, struct error *err) {
    if (!stage->has_python || stage->fault || job_must_stop(state))
        return 0;
    struct strings strangers = {0};
    for (int side = 0; side < SIDE_COUNT && state->plan->paired.pairs; side++)
        LIST_PUSH(state->arena, &strangers, state->sides[side].folder);
    if (state->origin)
        LIST_PUSH(state->arena, &strangers, state->origin);
    struct command command = isolation_seal_python(state->arena, &state->sides[stage->side], &strangers);
    return run_for_python(state, stage, &command, err);
}

int stage_enter(struct job_state *state, struct stage *stage, int build, struct error *err) {
    struct side_place *side = &state->sides[stage->side];
    *stage = (struct stage){.fixture = stage->fixture, .side = stage->side};
    side->build = build;
    pairs_set(state->arena, &side->overlay.variables, "KERNLAP_BUILD",
              arena_printf(state->arena, "%d", build));
    stage->entered = !job_must_stop(state);
    if (stage->entered && side->state && isolate(state, stage, err))
        return -1;
    if (!stage->entered || stage->fault)
        return 0;
    if (command_is_set(&stage->fixture->setup) && set_up(state, stage, err))
        return -1;
    /* The base has been built before, so its failure may well be a download's. That must not fail the head.
     */
    const int retries = (int)fmax(stage->fixture->setup_retries, stage->side == SIDE_BASE);
    for (int retry = 0; retry < retries && stage->fault && !job_must_stop(state); retry++)
        if (set_up(state, stage, err))
            return -1;
    return seal(state, stage, err);
}

static int clean_up(struct job_state *state, const struct stage *stage, struct error *err) {
    double overtime = fmin(fmax(OVERTIME_SHARE * state->job.deadline_seconds, LEAST_OVERTIME), MOST_OVERTIME);
    struct step step = {.command = &stage->fixture->cleanup,
                        .limit = CLEANUP_LIMIT,
                        .deadline = fmax(state->deadline, clock_seconds()) + overtime,
                        .despite_signals = true};
    if (start(state, &step, stage->fixture, stage->side, "cleanup", err))
        return -1;
    return end(state, &step, "cleanup", &(const char *){NULL}, err);
}

int stage_leave(struct job_state *state, struct stage *stage, struct error *err) {
    struct error later; /* the first fault is the one to report */
    int result = stage->entered && command_is_set(&stage->fixture->cleanup) ? clean_up(state, stage, err) : 0;
    if (stage->setup_lives)
        result |= job_end_step(state, state->arena, &stage->setup, "setup", result ? &later : err);
    stage->entered = stage->setup_lives = false;
    state->sides[stage->side].overlay.from_setup = (struct pairs){0};
    return result;
}

int stage_reset(struct job_state *state, struct stage *stage, struct error *err) {
    struct side_place *side = &state->sides[stage->side];
    if (stage_leave(state, stage, err))
        return -1;
    if (side->state) {
        isolation_use_python(state->arena, side, &state->environment, false);
        folder_remove(side->state);
    }
    return 0;
}
