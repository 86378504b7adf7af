#include "run/suite_run.h"

#include "base/clock.h"
#include "base/program.h"
#include "run/lanes.h"

int task_run_once(struct job_state *state, struct task *task, struct error *err) {
    struct arena scratch = {0};
    double start = clock_seconds();
    int result =
        attempts_run(state, &scratch, (struct turn_at_unit){task, SIDE_HEAD, 0}, &(struct attempt){0}, err);
    arena_free(&scratch);
    progress_task_ended(&state->progress, task, clock_seconds() - start);
    return result;
}

static int run_each_once(struct job_state *state, struct task *first, struct task *end, struct error *err) {
    if (state->lanes.count && lanes_run(state, &(struct lane_work){first, .end = end}, err))
        return -1;
    for (struct task *task = first; task < end && !job_must_stop(state); task++)
        if (!task->started && task_run_once(state, task, err))
            return -1;
    return 0;
}

static int forgo_unstarted(struct job_state *state, struct task *task, const struct task *end,
                           const char *reason, struct error *err) {
    size_t count = 0;
    for (; task < end; task++) {
        if (task->started || task->pairing.count)
            continue;
        count++;
        state->progress.done++;
        if (attempts_forgo(state, task, SIDE_HEAD, reason, err))
            return -1;
    }
    if (count)
        say("%zu unit%s not run: %s", count, plural(count), reason);
    return 0;
}

static const struct fixture *base_fixture(const struct job_state *state, const struct task *task,
                                          const struct task *end) {
    for (; task < end; task++)
        if (task->terms.base)
            return state->plan->paired.has_base
                       ? fixture_of(&state->plan->paired.base_fixtures, &task->unit->key)
                       : task->fixture;
    return NULL;
}

/* A suite's tasks, and its two sides. */
struct suite_work {
    struct task *first, *end;
    struct stage stages[SIDE_COUNT];
};

/* The base is set up first, so that nothing which the head does can make it fail, and so take it out of the
 * comparison. Setup comes before health, which may ask a server that setup started. */
static int enter_sides(struct job_state *state, struct suite_work *work, int build, struct error *err) {
    struct stage *head = &work->stages[SIDE_HEAD], *base = &work->stages[SIDE_BASE];
    if ((base->fixture && stage_enter(state, base, build, err)) || stage_enter(state, head, build, err))
        return -1;
    if (head->fault)
        return 0;
    if (build == 1 && record_versions(state, head, err))
        return -1;
    /* Each lane checks its own GPU, so that a dead one takes only itself out. */
    return state->lanes.count ? 0 : check_health(state, head->fixture, err);
}

/* Suites are set up one after another, so each may use only its share of the time that is left. */
static double share_ends(const struct job_state *state, const struct suite_work *work) {
    double own = 0, all = 0, now = clock_seconds();
    for (const struct task *task = work->first; task < state->agenda.items + state->agenda.count; task++) {
        all += task->unit->estimate_seconds;
        own += task < work->end ? task->unit->estimate_seconds : 0;
    }
    return all > own ? now + (state->deadline - now) * own / all : state->deadline;
}

/* The earliest build after this one that a task needs, or 0. */
static int build_after(const struct suite_work *work, int build) {
    int next = 0;
    for (const struct task *task = work->first; task < work->end; task++)
        if (task->next_build > build && (!next || task->next_build < next))
            next = task->next_build;
    return next;
}

/* Journals why the tasks that need this build cannot have it. Without a base a task that has not run yet
 * still runs once, to show that the head works. */
static int forgo_side(struct job_state *state, struct suite_work *work, const struct stage *stage, int build,
                      struct error *err) {
    const char *reason = stage->fault;
    if (build > 1)
        reason = arena_printf(state->arena, "the %s could not be set up again: %s", side_names[stage->side],
                              reason);
    for (struct task *task = work->first; task < work->end; task++) {
        if (task->next_build != build || !task->terms.base)
            continue;
        if (attempts_forgo(state, task, stage->side, reason, err))
            return -1;
        task->terms.base = NULL;
        task->next_build = build > 1 ? 0 : build;
    }
    return 0;
}

static int measure_build(struct job_state *state, struct suite_work *work, int build, double until,
                         struct error *err) {
    const struct stage *head = &work->stages[SIDE_HEAD], *base = &work->stages[SIDE_BASE];
    if (head->fault)
        return forgo_side(state, work, head, build, err);
    if (base->fault && forgo_side(state, work, base, build, err))
        return -1;
    if (state->lanes.count &&
        lanes_run(state, &(struct lane_work){work->first, work->end, build, until}, err))
        return -1;
    return rounds_run(state, work->first, work->end, build, until, err);
}

/* The sides are set up as `build`. They are set up again for as long as a slowdown needs that. */
static int measure_pairs(struct job_state *state, struct suite_work *work, int build, struct error *err) {
    const double until = share_ends(state, work);
    while (true) {
        if (measure_build(state, work, build, until, err))
            return -1;
        build = build_after(work, build);
        if (!build || job_must_stop(state) || clock_seconds() > until)
            return 0;
        say("build %d: setting both sides up again, as a slowdown may be one build's luck", build);
        if (stage_reset(state, &work->stages[SIDE_HEAD], err) ||
            stage_reset(state, &work->stages[SIDE_BASE], err) || enter_sides(state, work, build, err))
            return -1;
    }
}

static int measure(struct job_state *state, struct suite_work *work, struct error *err) {
    const bool is_paired = state->plan->paired.pairs > 0;
    const int build = is_paired ? build_after(work, 0) : 1; /* a resumed job may be past the first */
    if (enter_sides(state, work, build, err))
        return -1;
    const char *fault = work->stages[SIDE_HEAD].fault;
    if (fault && build == 1)
        return forgo_unstarted(state, work->first, work->end, fault, err);
    if (is_paired ? measure_pairs(state, work, build, err)
                  : run_each_once(state, work->first, work->end, err))
        return -1;
    return forgo_unstarted(state, work->first, work->end, state->stopped, err);
}

int suite_run(struct job_state *state, struct task *first, struct task *end, struct error *err) {
    struct suite_work work = {
        first,
        end,
        {[SIDE_HEAD] = {.fixture = first->fixture, .side = SIDE_HEAD},
         [SIDE_BASE] = {.fixture = base_fixture(state, first, end), .side = SIDE_BASE}}};
    struct error later; /* the first fault is the one to report */
    int result = measure(state, &work, err);
    for (int side = 0; side < SIDE_COUNT; side++)
        result |= stage_leave(state, &work.stages[side], result ? &later : err);
    return result;
}
