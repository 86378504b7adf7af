#include "run/agenda.h"

#include <math.h>

#include "base/hash.h"
#include "base/quantity.h"

/* Counting on from whatever a journal claims could overflow. */
enum { MOST_ATTEMPTS = 1000000 };

static int join_shards(struct agenda *agenda, const struct plan *plan, struct error *err) {
    struct shard *all = &agenda->shard;
    *all = (struct shard){.id = ALL_SHARDS};
    EACH (shard, &plan->shards) {
        if (all->platform && !text_equal(all->platform, shard->platform))
            return fail_input(
                err,
                "--shard all needs a plan of one platform, and this one has %s and %s; plan with "
                "--platform, or name a shard",
                all->platform, shard->platform);
        if (all->platform && !text_equal(all->node, shard->node))
            return fail_input(err, "--shard all cannot stand in for several nodes; name a shard");
        all->platform = shard->platform;
        all->node = shard->node;
        all->spread = shard->spread;
        all->estimate_seconds += shard->estimate_seconds;
        agenda->job_budget = shard->budget_seconds;
        all->budget_seconds += shard->budget_seconds;
        all->deadline_seconds += shard->deadline_seconds;
    }
    return 0;
}

int agenda_choose(struct arena *arena, struct agenda *agenda, const struct plan *plan, const char *shard_id,
                  struct error *err) {
    struct strings known = {0};
    *agenda = (struct agenda){0};
    if (text_equal(shard_id, ALL_SHARDS))
        return join_shards(agenda, plan, err);
    LIST_PUSH(arena, &known, ALL_SHARDS);
    EACH (shard, &plan->shards) {
        if (text_equal(shard->id, shard_id)) {
            agenda->shard = *shard;
            agenda->job_budget = shard->budget_seconds;
            return 0;
        }
        LIST_PUSH(arena, &known, shard->id);
    }
    return fail_input(err, "the plan has no shard \"%s\"%s", shard_id, text_suggest(arena, shard_id, &known));
}

double agenda_deadline(const struct agenda *agenda, double asked, bool in_workflow, double job_seconds_used) {
    const struct shard *shard = &agenda->shard;
    double planned =
        in_workflow ? fmin(shard->deadline_seconds, agenda->job_budget) : shard->deadline_seconds;
    double deadline = asked > 0 ? asked : planned, job_limit = shard->timeout_minutes * MINUTE;
    /* A job older than its own limit would be dead, so that age is a leftover of an earlier job. */
    if (job_seconds_used <= 0 || job_seconds_used >= job_limit)
        return deadline;
    return fmax(fmin(deadline, job_limit - shard->reserve_seconds / 2 - job_seconds_used), 0);
}

static int urgency(const struct task *task) {
    enum turn turn = task->unit->turn;
    return 3 * task->attempts + (turn == TURN_FIRST ? 0 : turn == TURN_USUAL ? 1 : 2);
}

static int compare_tasks(const void *left, const void *right) {
    const struct task *a = left, *b = right;
    return urgency(a) != urgency(b) ? COMPARE(urgency(a), urgency(b)) : COMPARE(a->position, b->position);
}

/* A suite is set up once, where its most urgent task stands. */
static void group_by_suite(struct arena *arena, struct agenda *agenda) {
    struct task *grouped = ARENA_ARRAY(arena, struct task, agenda->count);
    size_t count = 0;
    for (size_t first = 0; first < agenda->count; first++) {
        const struct fixture *fixture = agenda->items[first].fixture;
        for (size_t i = first; fixture && i < agenda->count; i++)
            if (agenda->items[i].fixture == fixture) {
                grouped[count++] = agenda->items[i];
                agenda->items[i].fixture = NULL;
            }
    }
    agenda->items = grouped;
    agenda->capacity = count;
}

static void add_task(struct arena *arena, struct agenda *agenda, const struct plan *plan,
                     const struct shard *shard, const struct unit *unit, const struct outcome *before,
                     struct terms terms) {
    /* Among all shards, a unit with no limit of its own may still use only what its own shard would give. */
    double limit = shard->id == agenda->shard.id || plan->shards.count == 1 ? 0 : shard->deadline_seconds;
    struct task task = {.unit = unit,
                        .fixture = fixture_of(&plan->fixtures, &unit->key),
                        .limit = unit->timeout_seconds > 0 ? unit->timeout_seconds : limit,
                        .attempts = (int)fmin(before->attempt.number, MOST_ATTEMPTS),
                        .result = before->pairing.count ? before->result : (struct explained_status){0},
                        .terms = terms,
                        .pairing = before->pairing};
    /* A competitor that has not run yet counts as skipped, so the status alone does not tell. */
    const bool has_succeeded = status_is_fine(before->result.status) && before->attempt.ending == STATUS_OK;
    if (terms.base)
        samples_update(arena, &task.samples, &task.pairing, &terms.base->key, &unit->key);
    if (terms.gate && !has_succeeded)
        task.next_build = pairing_latest_build(&task.pairing).build;
    else if (terms.gate && before->result.status == STATUS_OK)
        task.next_build = terms_next_build(&terms, &task.pairing, &task.samples, false);
    if (unit->skip)
        agenda->skipped++;
    else if (has_succeeded && !task.next_build)
        agenda->succeeded++;
    else
        LIST_PUSH(arena, agenda, task);
}

void agenda_fill(struct arena *arena, struct agenda *agenda, const struct plan *plan,
                 const struct record *earlier) {
    const struct outcome *before = earlier->outcomes.items;
    const struct paired_gate *gate =
        plan->paired.pairs ? paired_gate_of(arena, plan, &(struct policy){0}) : NULL;
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units) {
            if (text_equal(agenda->shard.id, ALL_SHARDS) || text_equal(agenda->shard.id, shard->id))
                add_task(arena, agenda, plan, shard, unit, before,
                         gate ? paired_terms(gate, unit) : (struct terms){0});
            before++;
        }
    uint64_t offset = hash_mix(hash_add(HASH_START, plan->run.id)) >> 1;
    for (size_t i = 0; i < agenda->count; i++)
        agenda->items[i].position = (i + offset) % agenda->count;
    LIST_SORT(agenda, compare_tasks);
    group_by_suite(arena, agenda);
}
