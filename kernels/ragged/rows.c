#include "ragged/rows.h"

#include "ragged/choice.h"
#include "ragged/peers.h"

enum activity { SORTS = 1, GATHERS = 2, BOTH = SORTS | GATHERS, COPIES = 4 };

/* A row's `kind` is its place in the list of these. */
struct ragged_row {
    const struct budget *budget;
    enum activity activity;
    enum phase only; /* PHASE_COUNT if it goes through all that run */
};

static bool takes(const struct ragged_row *row, enum phase phase) {
    return row->budget->grants[phase] && (row->only == phase || row->only == PHASE_COUNT);
}

static void add_copy(struct arena *arena, struct row *row, const struct tensor_pair *copy) {
    LIST_PUSH(arena, &row->outputs, copy->to);
    row->work += 2 * tensor_device_bytes(copy->to) / 1e9;
}

static void add_work(const struct ragged *ragged, const struct ragged_row *what, struct row *row) {
    const struct ragged_problem *problem = &ragged->problem;
    if (what->activity == COPIES)
        add_copy(ragged->arena, row, &problem->copied);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (takes(what, phase) && what->activity & SORTS) {
            LIST_PUSH(ragged->arena, &row->outputs, problem->moved[phase].to);
            row->work += ragged_bytes(problem, phase) / 1e9;
        }
        if (takes(what, phase) && what->activity & GATHERS)
            add_copy(ragged->arena, row, &problem->gathered[phase]);
    }
    row->forks = row->outputs.count; /* each is made on its side's stream */
    row->rate_unit = row->work > 0 ? "GB/s" : NULL;
}

static void add_grants(struct arena *arena, struct grants *grants, const struct ragged_row *what) {
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (takes(what, phase))
            LIST_PUSH(arena, grants, what->budget->grants[phase]);
}

/* A cap measures something else than a partition does, whether it was asked for or fallen back to. This is
 * "cap" if nothing is reserved, "cap-for-33" if only that amount is not, and NULL if there is no cap. */
static const char *cap_label(const struct ragged *ragged, const struct grants *grants) {
    struct arena *arena = ragged->arena;
    struct strings refused = {0};
    bool any_reserved = false;
    EACH (grant, grants) {
        const char *asked = arena_printf(arena, "%d", (*grant)->asked);
        any_reserved |= (*grant)->reserved;
        if ((*grant)->refusal && !strings_contain(&refused, asked))
            LIST_PUSH(arena, &refused, asked);
    }
    if (refused.count && any_reserved)
        return arena_printf(arena, "cap-for-%s", strings_join(arena, &refused, "+"));
    return refused.count || text_equal(ragged->options.confine, "cap") ? "cap" : NULL;
}

/* How many units were granted is no param, as a driver may round otherwise. The budget's name is left to the
 * caller. */
static void add_params(const struct ragged *ragged, const struct ragged_row *what,
                       const struct grants *grants, struct row *row) {
    struct arena *arena = ragged->arena;
    const char *cap = cap_label(ragged, grants);
    struct strings names = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (takes(what, phase))
            LIST_PUSH(arena, &names, phases[phase].name);
    if (what->activity & GATHERS)
        pairs_set(arena, &row->params, "all-gather",
                  ragged->problem.team ? "collective" : ragged->engine.gather_label);
    if (what->only == PHASE_COUNT && names.count < PHASE_COUNT)
        pairs_set(arena, &row->params, "phases", strings_join(arena, &names, "+"));
    if (cap)
        pairs_set(arena, &row->params, "confine", cap);
}

static const char *note_on(const struct ragged *ragged, const struct budget *budget, const char *grants) {
    return arena_printf(ragged->arena, "budget %s of %d %s: %s", budget->name, ragged->engine.units,
                        ragged->engine.unit_name, grants);
}

static void add_row(struct ragged *ragged, struct job *job, const char *name, struct ragged_row what) {
    struct arena *arena = ragged->arena;
    struct row row = {.name = name, .kind = (int)ragged->rows.count, .verified_again = true};
    struct grants grants = {0};
    add_grants(arena, &grants, &what);
    add_work(ragged, &what, &row);
    add_params(ragged, &what, &grants, &row);
    pairs_set(arena, &row.params, "budget", what.budget->name);
    if (what.only == PHASE_COUNT) {
        row.note = note_on(ragged, what.budget, budget_text(arena, what.budget));
        row.compared = true;
    } else {
        const struct grant *grant = what.budget->grants[what.only];
        LIST_PUSH(arena, &row.figures, (struct figure){"asked", grant->asked, "units", NULL});
        LIST_PUSH(arena, &row.figures, (struct figure){"granted", grant->granted, "units", NULL});
        LIST_PUSH(arena, &row.figures, (struct figure){"reserved", grant->reserved, "flag", NULL});
        row.note = note_on(ragged, what.budget, grant_text(arena, grant));
        row.compared = what.only == PHASE_DISPATCH && ragged->problem.copied.to;
    }
    if (what.activity == COPIES && !ragged->problem.routing.kept)
        row.skipped = "the shard has no row, so the dispatch moves nothing";
    LIST_PUSH(arena, &ragged->rows, what);
    LIST_PUSH(arena, &job->rows, row);
}

void ragged_add_rows(struct ragged *ragged, const struct budget *budget, struct job *job) {
    LIST_PUSH(ragged->arena, &job->notes, note_on(ragged, budget, budget_text(ragged->arena, budget)));
    if (ragged->problem.copied.to)
        add_row(ragged, job, "memcpy", (struct ragged_row){budget, COPIES, PHASE_DISPATCH});
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (budget->grants[phase])
            add_row(ragged, job, phases[phase].name, (struct ragged_row){budget, SORTS, phase});
    add_row(ragged, job, "sort", (struct ragged_row){budget, SORTS, PHASE_COUNT});
    add_row(ragged, job, "all-gather", (struct ragged_row){budget, GATHERS, PHASE_COUNT});
    add_row(ragged, job, "both", (struct ragged_row){budget, BOTH, PHASE_COUNT});
}

static struct movement movement_of(const struct ragged_problem *problem, enum phase phase) {
    return (struct movement){
        .to = problem->moved[phase].to->device,
        .from = problem->moved[phase].from->device,
        .rows = problem->rows->device,
        .weights = phases[phase].weighted ? problem->weights->device : NULL,
        .tokens = (int)problem->routing.tokens,
        .hidden = (int)problem->routing.hidden,
        .top_k = (int)problem->routing.top_k,
        .to_experts = phases[phase].to_experts,
    };
}

int ragged_launch(void *state, const struct row *row, struct error *err) {
    const struct ragged *ragged = state;
    const struct ragged_problem *problem = &ragged->problem;
    const struct ragged_row *what = &ragged->rows.items[row->kind];
    const struct team *team = what->activity & GATHERS ? problem->team : NULL;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (!takes(what, phase))
            continue;
        const struct tensor_pair *pair =
            what->activity == COPIES ? &problem->copied : &problem->gathered[phase];
        const struct plain_copy copy = {pair->to->device, pair->from->device, pair->to->host_bytes};
        const struct movement movement = movement_of(problem, phase);
        const struct step step = {
            .grant = what->budget->grants[phase],
            .movement = what->activity & SORTS ? &movement : NULL,
            .memcpy = what->activity & COPIES ? &copy : NULL,
            .gather = what->activity & GATHERS && !team ? &copy : NULL,
        };
        bool collective_alone = team && !step.movement;
        if ((team && peers_start(team, pair, step.grant, err)) ||
            (!collective_alone && ragged->engine.run(state, &step, err)) || (team && peers_join(team, err)))
            return -1;
    }
    return 0;
}

void ragged_verify(void *state, const struct row *row, struct verdict *verdict) {
    struct ragged *ragged = state;
    const struct ragged_problem *problem = &ragged->problem;
    const struct ragged_row *what = &ragged->rows.items[row->kind];
    if (what->activity == COPIES)
        ragged_verify_copy(&problem->copied, verdict);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (takes(what, phase) && what->activity & GATHERS)
            (problem->team ? peers_verify : ragged_verify_copy)(&problem->gathered[phase], verdict);
        if (!takes(what, phase) || !(what->activity & SORTS))
            continue;
        ragged_verify_phase(&ragged->reference, phase, what->budget->name, &ragged->accepted[phase], verdict);
        if (phase < phase_adjoint(phase) && takes(what, phase_adjoint(phase)))
            ragged_verify_adjoint(problem, phase, verdict);
    }
}

static struct timed_rounds *part_played(const struct ragged_row *row, struct candidate *candidate) {
    if (row->only != PHASE_COUNT)
        return row->activity == COPIES ? &candidate->memcpy : &candidate->dispatch;
    return row->activity == SORTS     ? &candidate->sort
           : row->activity == GATHERS ? &candidate->gather
                                      : &candidate->both;
}

/* A row of its own, so that the choice and every grant are stored together, and are in a run's summary. */
static void add_outcome(const struct ragged *ragged, struct choice choice, struct conclusion *conclusion) {
    struct arena *arena = ragged->arena;
    struct strings sentences = {0};
    conclusion->outcome.name = RAGGED_OUTCOME;
    add_params(ragged, &(struct ragged_row){ragged->budgets.items, BOTH, PHASE_COUNT}, &ragged->grants,
               &conclusion->outcome);
    LIST_PUSH(arena, &sentences, choice.verdict);
    EACH (budget, &ragged->budgets)
        LIST_PUSH(arena, &sentences, note_on(ragged, budget, budget_text(arena, budget)));
    conclusion->outcome.note = strings_join(arena, &sentences, ". ");
    conclusion->outcome_seconds = choice.least_seconds;
}

void ragged_compare(void *state, const struct rounds *rounds, struct conclusion *conclusion) {
    const struct ragged *ragged = state;
    struct candidate *candidates = ARENA_ARRAY(ragged->arena, struct candidate, ragged->budgets.count);
    for (size_t i = 0; i < ragged->rows.count; i++) {
        const struct ragged_row *row = &ragged->rows.items[i];
        struct candidate *candidate = &candidates[row->budget - ragged->budgets.items];
        candidate->budget = row->budget;
        if (rounds->seconds[i])
            *part_played(row, candidate) = (struct timed_rounds){rounds->seconds[i], &conclusion->figures[i]};
    }
    const struct choice choice =
        choose_budget(ragged->arena, candidates, ragged->budgets.count, rounds->count, &conclusion->lines);
    add_outcome(ragged, choice, conclusion);
}
