#include "run/job_state.h"

#include "base/clock.h"
#include "base/quantity.h"

bool job_must_stop(struct job_state *state) {
    if (!state->stopped && signals_arrived(state->signals))
        state->stopped =
            arena_printf(state->arena, "the job was cancelled by %s", signals_name(state->signals));
    if (!state->stopped && clock_seconds() >= state->deadline) {
        state->stopped = arena_printf(state->arena, "the shard reached its deadline of %s",
                                      duration_text(state->arena, state->job.deadline_seconds));
        state->out_of_time = true;
    }
    return state->stopped != NULL;
}

bool job_has_failed(const struct job_state *state) {
    return state->stopped && !state->out_of_time && !state->signals->received;
}

struct device_view job_view_of(const struct job_state *state, const struct unit *unit, enum side side) {
    struct pairs env = {0};
    pairs_set_all(state->arena, &env, &unit->env);
    pairs_set_all(state->arena, &env, &state->sides[side].given);
    return device_view_of(state->arena, &state->environment, &env);
}

const char *job_file_stem(struct job_state *state, struct arena *arena, const char *label) {
    const char *lane = state->lane ? arena_printf(arena, "-gpu%td", state->lane - state->lanes.items) : "";
    return arena_printf(arena, "%03zu%s-%s", ++state->files_named, lane, text_slug(arena, label, 100));
}

int job_end_step(struct job_state *state, struct arena *arena, struct step *step, const char *label,
                 struct error *err) {
    int result = step_end(arena, step, state->signals, err);
    if (step->stubborn && !job_must_stop(state))
        state->stopped =
            arena_printf(state->arena, "a process of %s cannot be killed, and may hold the device", label);
    return result;
}
