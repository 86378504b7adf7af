#include "run/inquiry_run.h"

#include "base/clock.h"
#include "base/program.h"
#include "checkout/commits.h"
#include "model/finding.h"
#include "run/commit_pair.h"
#include "search/search.h"

#define SECONDS_BETWEEN_SAVES 5.0

/* One failure may be chance. */
enum { MISSES_TO_GIVE_UP = 2 };

/* One suspect's search, and where it stands. */
struct pursuit {
    struct search search;
    struct task *task;
    struct need need;
    int fillings_seen;      /* how many there had been at its last pair */
    int misses[SIDE_COUNT]; /* pairs in which that side had no value, since the last whole one */
};

struct inquirer {
    struct job_state *state;
    struct inquiry *inquiry;
    struct slots slots;
    LIST_OF(struct pursuit); /* the most urgent first */
    struct map chains;       /* by range */
    struct map profiles;     /* by unit and commit, to the folder's name */
    int *pairs_of_task;
    double saved;
};

static struct evidence *evidence_of(const struct pursuit *pursuit) {
    return &pursuit->search.suspect->incident.evidence;
}

static const struct chain *chain_for(struct inquirer *inquirer, const struct commit_range *range) {
    struct arena *arena = inquirer->state->arena;
    const char *key = arena_printf(arena, "%s..%s", range->good, range->bad);
    struct chain *chain = map_get(&inquirer->chains, key);
    if (chain)
        return chain;
    struct strings commits = commits_between(arena, inquirer->slots.project->top, range->good, range->bad);
    const bool is_known = commits.count > 0;
    if (!is_known) {
        LIST_PUSH(arena, &commits, range->good);
        LIST_PUSH(arena, &commits, range->bad);
    }
    chain = ARENA_NEW(arena, struct chain);
    *chain = chain_of(arena, commits);
    if (!is_known)
        chain->why_short =
            "the good commit is no ancestor of the bad one here, as after a force-push or in a shallow clone";
    map_add(&inquirer->chains, key, chain);
    return chain;
}

/* Where an earlier step built what is measured, every commit runs today's build and looks the same. */
static const char *why_suite_cannot_acquit(const struct fixture *suite, bool leads_into_checkout) {
    if (!command_is_set(&suite->setup))
        return "the suite has no `setup`, so both commits may have run one build";
    return leads_into_checkout
               ? "the suite has a path into the checkout, so both commits may have run one build"
               : NULL;
}

static void take_suspects(struct inquirer *inquirer) {
    struct job_state *state = inquirer->state;
    const bool leads_into_checkout =
        plan_path_into_checkout(state->arena, inquirer->slots.project, state->plan);
    struct map tasks = {.arena = state->arena};
    EACH (task, &state->agenda)
        map_add(&tasks, unit_on_node(state->arena, task->unit->key.id, state->agenda.shard.node), task);
    EACH (suspect, &inquirer->inquiry->suspects) {
        struct evidence *evidence = &suspect->incident.evidence;
        struct task *task =
            map_get(&tasks, unit_on_node(state->arena, suspect->incident.unit_id, suspect->node));
        if (!task)
            continue;
        struct pursuit pursuit = {
            {state->arena, suspect, chain_for(inquirer, &evidence->range), inquirer->inquiry->terms.bisects},
            task};
        const char *doubt = why_suite_cannot_acquit(task->fixture, leads_into_checkout);
        evidence->doubt = doubt ? doubt : evidence->doubt;
        EACH (step, &evidence->steps)
            EACH (sample, &step->samples) {
                slots_count_builds(&inquirer->slots, step->base, sample->build);
                slots_count_builds(&inquirer->slots, step->head, sample->build);
            }
        pursuit.need = search_advance(&pursuit.search);
        LIST_PUSH(state->arena, inquirer, pursuit);
    }
}

static bool slot_serves(const struct inquirer *inquirer, enum side side, const struct pursuit *pursuit,
                        const struct need *need) {
    const struct slot *slot = &inquirer->slots.sides[side];
    if (slot->suite != pursuit->task->fixture ||
        !text_equal(slot->commit, side == SIDE_BASE ? need->base : need->head))
        return false;
    return (slot->is_clean || !need->needs_clean) &&
           (!need->needs_new_build || slot->filled_at > pursuit->fillings_seen);
}

static bool is_served(const struct inquirer *inquirer, const struct pursuit *pursuit,
                      const struct need *need) {
    return need->base && slot_serves(inquirer, SIDE_BASE, pursuit, need) &&
           slot_serves(inquirer, SIDE_HEAD, pursuit, need);
}

/* What is built is used up first. After that, every verdict comes before any culprit. */
static struct pursuit *choose_focus(const struct inquirer *inquirer) {
    struct pursuit *confirming = NULL, *bisecting = NULL;
    EACH (pursuit, inquirer) {
        if (is_served(inquirer, pursuit, &pursuit->need))
            return pursuit;
        if (pursuit->need.is_confirming && !confirming)
            confirming = pursuit;
        if (pursuit->need.base && !bisecting)
            bisecting = pursuit;
    }
    return confirming ? confirming : bisecting;
}

/* The base comes first, so that nothing which the head does can make it fail. */
static int build_for(struct inquirer *inquirer, const struct pursuit *focus, struct error *err) {
    const struct need *need = &focus->need;
    const enum side order[] = {SIDE_BASE, SIDE_HEAD};
    for (size_t i = 0; i < SIDE_COUNT && !job_must_stop(inquirer->state); i++) {
        const enum side side = order[i];
        if (!slot_serves(inquirer, side, focus, need) &&
            slot_fill(&inquirer->slots, side, focus->task->fixture,
                      side == SIDE_BASE ? need->base : need->head, need->needs_clean, err))
            return -1;
    }
    return 0;
}

static int profile_of(struct inquirer *inquirer, struct task *task, enum side side, const char **folder,
                      struct error *err) {
    struct arena *arena = inquirer->state->arena;
    const char *key = arena_printf(arena, "%s %s", task->unit->key.id, inquirer->slots.sides[side].commit);
    const char **known = map_get(&inquirer->profiles, key);
    if (!known) {
        map_add(&inquirer->profiles, key, known = ARENA_NEW(arena, const char *));
        if (commit_profile(&inquirer->slots, task, side, known, err))
            return -1;
    }
    *folder = *known;
    return 0;
}

/* A culprit is usually explained just after its test, while the slots still hold it and its parent. */
static int explain_culprits(struct inquirer *inquirer, struct pursuit *pursuit, struct error *err) {
    struct job_state *state = inquirer->state;
    const struct incident *incident = &pursuit->search.suspect->incident;
    EACH (culprit, &evidence_of(pursuit)->culprits) {
        if (culprit->subject)
            continue;
        const char *commit = culprit_commit(culprit);
        commits_describe(state->arena, inquirer->slots.project->top, culprit);
        say("%s: commit %.10s is a culprit", row_label(state->arena, &incident->series), commit);
        if (!command_is_set(&pursuit->task->unit->profile) || incident->kind == INCIDENT_BROKEN)
            continue;
        struct pursuit profiling = *pursuit;
        profiling.need = (struct need){.base = culprit->parent, .head = commit};
        if (build_for(inquirer, &profiling, err))
            return -1;
        if (inquirer->slots.sides[SIDE_BASE].fault || inquirer->slots.sides[SIDE_HEAD].fault)
            continue;
        if (profile_of(inquirer, pursuit->task, SIDE_BASE, &culprit->base_profile, err) ||
            profile_of(inquirer, pursuit->task, SIDE_HEAD, &culprit->head_profile, err))
            return -1;
    }
    return 0;
}

static void note_doubts(const struct inquirer *inquirer, struct pursuit *pursuit, const char *line_device) {
    const struct job_state *state = inquirer->state;
    const char *nights = pursuit->search.suspect->incident.series.device;
    const char *ours = line_device
                           ? line_device
                           : device_name(&pursuit->task->unit->key.same_device, state->job.host.device);
    struct evidence *evidence = evidence_of(pursuit);
    if (evidence->doubt)
        return;
    if (!command_is_set(&inquirer->slots.sides[SIDE_BASE].stage.fixture->setup))
        evidence->doubt = "the old commit's suite has no `setup`, so it may have run today's build";
    else if (nights && ours && !text_equal(nights, ours))
        evidence->doubt =
            arena_printf(state->arena, "the pairs ran on %s, and the night on %s", ours, nights);
}

static void take_pair(struct inquirer *inquirer, struct arena *scratch, struct pursuit *pursuit,
                      const struct need *need, const struct commit_pair *pair) {
    const struct pair_reading reading =
        commit_pair_read(scratch, &inquirer->slots, pair, pursuit->search.suspect);
    const bool is_whole = !reading.faults[SIDE_BASE] && !reading.faults[SIDE_HEAD];
    bool starts_anew = is_whole;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (reading.faults[side] &&
            (++pursuit->misses[side] >= MISSES_TO_GIVE_UP || reading.is_final[side])) {
            search_add_unfit(&pursuit->search, inquirer->slots.sides[side].commit,
                             arena_copy(inquirer->state->arena, reading.faults[side]));
            starts_anew = true;
        }
    if (starts_anew)
        pursuit->misses[SIDE_BASE] = pursuit->misses[SIDE_HEAD] = 0;
    if (is_whole) {
        search_add_pair(&pursuit->search, need, reading.sample);
        pursuit->fillings_seen = inquirer->slots.fillings;
        if (need->is_confirming && pursuit->search.suspect->incident.kind != INCIDENT_BROKEN)
            note_doubts(inquirer, pursuit, reading.device);
    }
    pursuit->need = search_advance(&pursuit->search);
}

/* What the pursuit can do with the slots as they are, or NULL. */
static const struct need *use_for(const struct inquirer *inquirer, const struct pursuit *pursuit,
                                  const struct need *shared) {
    if (is_served(inquirer, pursuit, &pursuit->need))
        return &pursuit->need;
    return is_served(inquirer, pursuit, shared) && search_can_share(&pursuit->search, shared) ? shared : NULL;
}

/* Gives one pair to each unit that has a use for the two commits. One pair serves all of a unit's suspects.
 */
static int measure_round(struct inquirer *inquirer, struct need shared, struct error *err) {
    struct job_state *state = inquirer->state;
    struct arena scratch = {0};
    struct commit_pair **pairs = ARENA_ARRAY(&scratch, struct commit_pair *, state->agenda.count);
    int result = 0;
    shared.needs_new_build = false;
    snprintf(state->progress.round, sizeof state->progress.round, "%.10s against %.10s", shared.head,
             shared.base);
    EACH (pursuit, inquirer) {
        const size_t task = (size_t)(pursuit->task - state->agenda.items);
        const struct need *need = use_for(inquirer, pursuit, &shared);
        if (!need || (!pairs[task] && (result || job_must_stop(state))))
            continue;
        if (pursuit->search.suspect->broke_in_setup) {
            const struct commit_pair unrun = commit_pair_of(&inquirer->slots, &scratch, pursuit->task);
            take_pair(inquirer, &scratch, pursuit, need, &unrun);
            continue;
        }
        if (!pairs[task]) {
            pairs[task] = ARENA_NEW(&scratch, struct commit_pair);
            result = commit_pair_measure(&inquirer->slots, &scratch, pursuit->task,
                                         ++inquirer->pairs_of_task[task], pairs[task], err);
        }
        if (result == 0 && !pairs[task]->is_cut_off)
            take_pair(inquirer, &scratch, pursuit, need, pairs[task]);
    }
    arena_free(&scratch);
    return result;
}

static int save_answers(struct inquirer *inquirer, struct error *err) {
    struct arena scratch = {0};
    struct suspects own = {0};
    EACH (pursuit, inquirer)
        LIST_PUSH(&scratch, &own, *pursuit->search.suspect);
    int result = answers_save(inquirer->inquiry, &own, inquirer->state->absolute_folder, err);
    inquirer->saved = clock_seconds();
    arena_free(&scratch);
    return result;
}

static int pursue_all(struct inquirer *inquirer, struct error *err) {
    for (;;) {
        EACH (pursuit, inquirer)
            if (explain_culprits(inquirer, pursuit, err))
                return -1;
        const struct pursuit *focus = choose_focus(inquirer);
        if (!focus || job_must_stop(inquirer->state))
            return 0;
        /* A build may be what takes the machine down, so what is known is saved before it. */
        const bool must_build = !is_served(inquirer, focus, &focus->need);
        if ((must_build || clock_seconds() - inquirer->saved > SECONDS_BETWEEN_SAVES) &&
            save_answers(inquirer, err))
            return -1;
        if (build_for(inquirer, focus, err) || measure_round(inquirer, focus->need, err))
            return -1;
    }
}

int inquiry_run(struct job_state *state, struct inquiry *inquiry, const struct project *project,
                struct error *err) {
    struct arena *arena = state->arena;
    struct inquirer inquirer = {state,
                                inquiry,
                                {state, project, inquiry->carry, .builds.arena = arena},
                                .chains.arena = arena,
                                .profiles.arena = arena,
                                .pairs_of_task = ARENA_ARRAY(arena, int, state->agenda.count)};
    struct error later; /* the first fault is the one to report */
    take_suspects(&inquirer);
    int result = pursue_all(&inquirer, err);
    EACH (pursuit, &inquirer)
        if (evidence_of(pursuit)->unfinished)
            evidence_of(pursuit)->reason = result               ? arena_copy(arena, err->message)
                                           : state->out_of_time ? "the time ran out"
                                                                : state->stopped;
    result |= save_answers(&inquirer, result ? &later : err);
    return slots_empty(&inquirer.slots, result ? &later : err) | result;
}
