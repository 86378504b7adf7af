#include "run/suite_run.h"

#include "base/clock.h"
#include "base/program.h"

static int run_each_once(struct job_state *state, struct task *task, const struct task *end,
                         struct error *err) {
    for (; task < end && !job_must_stop(state); task++) {
        struct arena scratch = {0};
        double start = clock_seconds();
        int result = attempts_run(state, &scratch, (struct turn_at_unit){task, SIDE_HEAD, 0},
                                  &(struct attempt){0}, err);
        arena_free(&scratch);
        if (result)
            return -1;
        progress_task_ended(&state->progress, task, clock_seconds() - start);
    }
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

/* Setup comes before health, which may ask a server that setup started. The base is set up first, so that
 * nothing which the head does can make it fail, and so take it out of the comparison. */
static int measure(struct job_state *state, struct stage stages[SIDE_COUNT], struct task *first,
                   struct task *end, struct error *err) {
    struct stage *head = &stages[SIDE_HEAD], *base = &stages[SIDE_BASE];
    if ((base->fixture && stage_enter(state, base, err)) || stage_enter(state, head, err))
        return -1;
    if (head->fault)
        return forgo_unstarted(state, first, end, head->fault, err);
    if (check_health(state, head->fixture, err) ||
        (state->plan->paired.pairs ? rounds_run(state, first, end, base->fault, err)
                                   : run_each_once(state, first, end, err)))
        return -1;
    return forgo_unstarted(state, first, end, state->stopped, err);
}

int suite_run(struct job_state *state, struct task *first, struct task *end, struct error *err) {
    struct stage stages[SIDE_COUNT] = {
        [SIDE_HEAD] = {.fixture = first->fixture, .side = SIDE_HEAD},
        [SIDE_BASE] = {.fixture = base_fixture(state, first, end), .side = SIDE_BASE}};
    struct error later; /* the first fault is the one to report */
    int result = measure(state, stages, first, end, err);
    for (int side = 0; side < SIDE_COUNT; side++)
        result |= stage_leave(state, &stages[side], result ? &later : err);
    return result;
}
