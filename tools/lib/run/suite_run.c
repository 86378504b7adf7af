#include "run/suite_run.h"

#include "base/clock.h"
#include "base/program.h"
#include "run/attempts.h"
#include "run/rounds.h"
#include "run/suite_steps.h"

static int run_each_once(struct shift *shift, struct task *task, const struct task *end, struct error *err) {
    for (; task < end && !shift_must_stop(shift); task++) {
        struct arena scratch = {0};
        double start = clock_seconds();
        int result = attempts_run(shift, &scratch, (struct turn_at_unit){task, SIDE_HEAD, 0},
                                  &(struct attempt){0}, err);
        arena_free(&scratch);
        if (result)
            return -1;
        progress_task_ended(&shift->progress, task, clock_seconds() - start);
    }
    return 0;
}

static int forgo_unstarted(struct shift *shift, struct task *task, const struct task *end, const char *reason,
                           struct error *err) {
    size_t count = 0;
    for (; task < end; task++) {
        if (task->started || task->pairing.count)
            continue;
        count++;
        shift->progress.done++;
        if (attempts_forgo(shift, task, SIDE_HEAD, reason, err))
            return -1;
    }
    if (count)
        say("%zu unit%s not run: %s", count, plural(count), reason);
    return 0;
}

static const struct fixture *base_fixture(const struct shift *shift, const struct task *task,
                                          const struct task *end) {
    for (; task < end; task++)
        if (task->terms.base)
            return shift->plan->paired.has_base
                       ? fixture_of(&shift->plan->paired.base_fixtures, &task->unit->key)
                       : task->fixture;
    return NULL;
}

/* Setup comes before health, which may ask a server that setup started. The base is set up first, so that
 * nothing which the head does can make it fail, and so take it out of the comparison. */
static int measure(struct shift *shift, struct stage stages[SIDE_COUNT], struct task *first, struct task *end,
                   struct error *err) {
    struct stage *head = &stages[SIDE_HEAD], *base = &stages[SIDE_BASE];
    if ((base->fixture && stage_enter(shift, base, err)) || stage_enter(shift, head, err) ||
        stage_seal(shift, base, err) || stage_seal(shift, head, err))
        return -1;
    if (head->fault)
        return forgo_unstarted(shift, first, end, head->fault, err);
    if (check_health(shift, head->fixture, err) ||
        (shift->plan->paired.pairs ? rounds_run(shift, first, end, base->fault, err)
                                   : run_each_once(shift, first, end, err)))
        return -1;
    return forgo_unstarted(shift, first, end, shift->stopped, err);
}

int suite_run(struct shift *shift, struct task *first, struct task *end, struct error *err) {
    struct stage stages[SIDE_COUNT] = {
        [SIDE_HEAD] = {.fixture = first->fixture, .side = SIDE_HEAD},
        [SIDE_BASE] = {.fixture = base_fixture(shift, first, end), .side = SIDE_BASE}};
    struct error later; /* the first fault is the one to report */
    int result = measure(shift, stages, first, end, err);
    for (int side = 0; side < SIDE_COUNT; side++)
        result |= stage_leave(shift, &stages[side], result ? &later : err);
    return result;
}
