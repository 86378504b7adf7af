#include "run/suite_run.h"

#include <math.h>

#include "base/clock.h"
#include "base/program.h"

/* Measures one more pair of the task, with the sides as they are set up, and adds it to the task's `pairing`
 * and `samples`. It adds none if the job must stop, if the head fails, or if the task has no base.
 * Base and head, then head and base: whatever the machine gains or loses between neighbours cancels. The base
 * is first of all, so that a head that hangs has a time to be held against. */
static int task_measure_pair(struct job_state *state, struct task *task, struct error *err) {
    int number = (int)task->pairing.count + 1;
    struct attempt_pair pair = {0};
    for (int place = 0; place < SIDE_COUNT; place++) {
        enum side side = (number + place) % 2 ? SIDE_BASE : SIDE_HEAD;
        struct attempt *attempt = side == SIDE_BASE ? &pair.base : &pair.head;
        if (job_must_stop(state) || (side == SIDE_BASE && !task->terms.base))
            continue;
        if (attempts_run(state, state->arena, (struct turn_at_unit){task, side, number}, attempt, err))
            return -1;
        if (attempt->interrupted || (side == SIDE_HEAD && task->result.status != STATUS_OK))
            return 0;
    }
    if (pair.base.number && pair.head.number) {
        LIST_PUSH(state->arena, &task->pairing, pair);
        samples_update(state->arena, &task->samples, &task->pairing, &task->terms.base->key,
                       &task->unit->key);
    }
    return 0;
}

/* Pairs beyond the planned ones may take half of the suite's time. The rest is kept for another build. */
static double spare_time_ends(const struct job_state *state, double until) {
    const double now = clock_seconds(), limit = state->plan->paired.spare_seconds;
    return now + fmin((until - now) / 2, limit > 0 ? limit : INFINITY);
}

/* Pairs come in twos, one in each order. */
static bool has_spare_time(const struct task *task, double spare_until) {
    if (!task->pairing.count || pairing_latest_build(&task->pairing).pairs % 2)
        return true;
    const struct attempt_pair *last = &task->pairing.items[task->pairing.count - 1];
    return clock_seconds() + 2 * (last->base.seconds + last->head.seconds) < spare_until;
}

static int take_turn(struct job_state *state, struct task *task, double spare_until, struct error *err) {
    const size_t before = task->pairing.count;
    if (task_measure_pair(state, task, err))
        return -1;
    if (task->pairing.count == before)
        task->next_build = state->stopped ? task->next_build : 0; /* another GPU may go on with it */
    else
        task->next_build =
            terms_next_build(&task->terms, &task->pairing, &task->samples, has_spare_time(task, spare_until));
    return 0;
}

int rounds_run(struct job_state *state, struct task *first, struct task *end, int build, double until,
               struct error *err) {
    const double spare_until = spare_time_ends(state, until);
    for (int round = 1; !job_must_stop(state); round++) {
        struct round_news news = {.round = round, .build = build};
        for (const struct task *task = first; task < end; task++)
            if (task->next_build == build) {
                news.open++;
                news.planned = (int)fmax(news.planned, (double)terms_planned_pairs(&task->terms));
            }
        if (!news.open)
            break;
        if (round > 2 && round % 2 && clock_seconds() > until) {
            say("%s has had its share of the time, with %zu unit%s undecided", first->fixture->suite,
                news.open, plural(news.open));
            break;
        }
        progress_round_starts(&state->progress, news);
        for (struct task *task = first; task < end; task++)
            if (task->next_build == build && take_turn(state, task, spare_until, err))
                return -1;
    }
    return 0;
}
