#include "run/suite_run.h"

#include "base/clock.h"
#include "base/program.h"

static bool is_open(const struct job_state *state, const struct task *task) {
    if (!task->started)
        return true;
    return task->result.status == STATUS_OK && !paired_is_done(state->plan, &task->terms, &task->pairing);
}

/* Base and head, then head and base: whatever the machine gains or loses between neighbours cancels. The base
 * is first of all, so that a head that hangs has a time to be held against. */
static int run_pair(struct job_state *state, struct task *task, struct error *err) {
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
    if (pair.base.number && pair.head.number)
        LIST_PUSH(state->arena, &task->pairing, pair);
    return 0;
}

/* Suites are set up one after another, so each may use only its share of the time that is left. */
static double share_ends(const struct job_state *state, const struct task *first, const struct task *end) {
    double own = 0, all = 0, now = clock_seconds();
    for (const struct task *task = first; task < state->agenda.items + state->agenda.count; task++) {
        all += task->unit->estimate_seconds;
        own += task < end ? task->unit->estimate_seconds : 0;
    }
    return all > own ? now + (state->deadline - now) * own / all : state->deadline;
}

int rounds_run(struct job_state *state, struct task *first, struct task *end, const char *base_fault,
               struct error *err) {
    for (struct task *task = first; base_fault && task < end; task++) {
        if (task->terms.base && attempts_forgo(state, task, SIDE_BASE, base_fault, err))
            return -1;
        task->terms.base = NULL;
    }
    double until = share_ends(state, first, end);
    for (int round = 1; !job_must_stop(state); round++) {
        size_t open = 0;
        for (struct task *task = first; task < end; task++)
            open += task->open = (round == 1 || task->open) && is_open(state, task);
        if (!open)
            break;
        if (round > 2 && round % 2 && clock_seconds() > until) {
            say("%s has had its share of the time, with %zu unit%s undecided", first->fixture->suite, open,
                plural(open));
            break;
        }
        progress_round_starts(&state->progress, round, state->plan->paired.pairs, open);
        for (struct task *task = first; task < end; task++)
            if (task->open && run_pair(state, task, err))
                return -1;
    }
    return 0;
}
