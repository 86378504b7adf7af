#include "run/slots.h"

#include "base/file.h"
#include "base/program.h"
#include "checkout/own_paths.h"
#include "mask/stream.h"
#include "suite/suite.h"

static int *builds_of(struct slots *slots, const char *commit) {
    map_add(&slots->builds, commit, ARENA_NEW(slots->state->arena, int));
    return map_get(&slots->builds, commit);
}

void slots_count_builds(struct slots *slots, const char *commit, int builds) {
    int *count = builds_of(slots, commit);
    *count = builds > *count ? builds : *count;
}

static int read_own_suite(struct slots *slots, struct slot *slot, enum side side, struct error *err) {
    struct arena *arena = &slot->arena;
    const struct plan *plan = slots->state->plan;
    const char *file = slot->suite->file ? own_paths_relative(arena, slots->project, slot->suite->file) : "/";
    const char *path = path_join(arena, slots->state->sides[side].folder, file),
               *platform = slot->suite->platform;
    const struct selection selection = {.platforms = {&platform, 1, 1}, .axes = plan->axes, .lenient = true};
    if (*file == '/' || !file_exists(path))
        return 0;
    if (suites_resolve(arena, &slot->own, &(struct strings){&path, 1, 1}, &selection, err))
        return fail_within(err, "its suite cannot be used");
    if (!slot->own.fixtures.count)
        return fail_input(err, "its suite has nothing for the platform %s", platform);
    if (plan->setup)
        slot->own.fixtures.items[0].setup = (struct command){.script = plan->setup};
    return 0;
}

static int check_out(struct slots *slots, struct slot *slot, enum side side, struct error *err) {
    struct arena *arena = &slot->arena;
    const struct tree tree = side_tree(arena, slots->project, side);
    const char *head = slots->state->plan->run.commit;
    if (tree_switch(arena, &tree, slot->commit, err))
        return fail_within(err, "it cannot be checked out");
    if (!text_equal(slot->commit, head) &&
        side_tree_carry(arena, slots->project, side, head, &slot->suite->carry, err))
        return -1;
    if (side_tree_carry(arena, slots->project, side, NULL, &slots->carry, err))
        return -1;
    if (!file_exists(slots->state->sides[side].folder))
        return fail_input(err, "it has no folder %s", slots->project->below + 1);
    if (read_own_suite(slots, slot, side, err))
        return -1;
    slot->stage.fixture = slot->own.fixtures.count ? slot->own.fixtures.items : slot->suite;
    struct fixture fixture = *slot->stage.fixture;
    return side_tree_clean(arena, slots->project, side, &(struct fixtures){&fixture, 1, 1}, slot->is_clean,
                           err);
}

static int empty(struct slots *slots, enum side side, struct error *err) {
    struct slot *slot = &slots->sides[side];
    int result = slot->commit ? stage_reset(slots->state, &slot->stage, err) : 0;
    arena_free(&slot->arena);
    *slot = (struct slot){.stage.side = side};
    return result;
}

int slot_fill(struct slots *slots, enum side side, const struct fixture *suite, const char *commit,
              bool clean, struct error *err) {
    struct job_state *state = slots->state;
    struct slot *slot = &slots->sides[side];
    struct error fault;
    if (empty(slots, side, err))
        return -1;
    *slot =
        (struct slot){commit, suite, .is_clean = clean, .filled_at = ++slots->fillings, .stage.side = side};
    if (check_out(slots, slot, side, &fault)) {
        slot->fault = mask_text(state->arena, state->secrets.masker, MASK_PROSE, fault.message);
        say("commit %.10s is passed over: %s", commit, slot->fault);
        return 0;
    }
    say("the %s is now commit %.10s", side_names[side], commit);
    if (stage_enter(state, &slot->stage, ++*builds_of(slots, commit), err))
        return -1;
    slot->fault = slot->stage.fault;
    return 0;
}

int slots_empty(struct slots *slots, struct error *err) {
    struct error later; /* the first fault is the one to report */
    int result = empty(slots, SIDE_HEAD, err);
    return empty(slots, SIDE_BASE, result ? &later : err) | result;
}

/* A former name counts only where the commit does not have the present one. */
static const struct unit *own_unit(struct arena *arena, const struct slot *slot,
                                   const struct unit_key *planned) {
    const struct unit *found = NULL;
    EACH (own, &slot->own.units)
        if (unit_succeeds(arena, planned, &own->key) &&
            (!found || text_equal(own->key.variant, planned->variant)))
            found = own;
    return found;
}

const char *slot_unit(struct arena *arena, const struct slot *slot, const struct unit *planned,
                      struct unit *unit) {
    *unit = *planned;
    if (!slot->own.fixtures.count)
        return NULL;
    const struct unit *own = own_unit(arena, slot, &planned->key);
    if (!own)
        return "its suite does not have the unit";
    if (own->skip)
        return "its suite skips the unit";
    if (!text_equal(own->key.revision, planned->key.revision))
        return "its suite gives the unit another revision";
    *unit = *own;
    unit->key.params = planned->key.params; /* so that its rows have an axis that came later */
    /* Only the planner knows how long the unit takes. */
    unit->timeout_seconds = own->timeout_seconds > 0 ? own->timeout_seconds : planned->timeout_seconds;
    unit->estimate_seconds = planned->estimate_seconds;
    return NULL;
}
