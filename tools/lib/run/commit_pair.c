#include "run/commit_pair.h"

#include <string.h>

#include "base/file.h"
#include "judge/lineage.h"
#include "judge/pair_samples.h"
#include "model/limits.h"

/* The plan's task, with what the slots' commits run for it. */
static struct task task_at(const struct slots *slots, const struct task *task, const struct unit *units) {
    return (struct task){.unit = &units[SIDE_HEAD],
                         .fixture = slots->sides[SIDE_HEAD].stage.fixture,
                         .limit = task->limit,
                         .attempts = task->attempts,
                         .terms.base = &units[SIDE_BASE]};
}

struct commit_pair commit_pair_of(const struct slots *slots, struct arena *arena, const struct task *task) {
    struct commit_pair pair = {.variant = task->unit->key.variant};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct slot *slot = &slots->sides[side];
        pair.unfit[side] = slot->fault ? slot->fault : slot_unit(arena, slot, task->unit, &pair.units[side]);
        pair.lines[side].arena = arena;
    }
    return pair;
}

int commit_pair_measure(struct slots *slots, struct arena *arena, struct task *task, int number,
                        struct commit_pair *pair, struct error *err) {
    *pair = commit_pair_of(slots, arena, task);
    if (pair->unfit[SIDE_BASE] || pair->unfit[SIDE_HEAD])
        return 0;
    struct task at_commits = task_at(slots, task, pair->units);
    for (int place = 0; place < SIDE_COUNT && !pair->is_cut_off; place++) {
        const enum side side = (number + place) % 2 ? SIDE_BASE : SIDE_HEAD;
        struct attempt *attempt = &pair->attempts[side];
        if (attempts_run(slots->state, arena, (struct turn_at_unit){&at_commits, side, number}, attempt, err))
            return -1;
        pair->is_cut_off = attempt->interrupted || (place == 0 && job_must_stop(slots->state));
        EACH (line, &attempt->rows)
            if (line->status == STATUS_OK)
                map_add(&pair->lines[side], series_in_unit(arena, line), line);
        /* A commit in the middle may hang, and must not take the time of all the others. */
        if (attempt->ending == STATUS_OK && task->limit <= 0)
            at_commits.limit = task->limit = timeout_after(attempt->seconds);
    }
    task->attempts = at_commits.attempts;
    return 0;
}

/* The side's good line of a series that is named as in the plan, where its variant may have another name. */
static const struct row *line_of(struct arena *arena, const struct commit_pair *pair, enum side side,
                                 const struct row *wanted) {
    const char *key = series_in_unit(arena, wanted), *former = pair->units[side].key.variant;
    struct map names = {.arena = arena};
    if (text_equal(former, pair->variant))
        return map_get(&pair->lines[side], key);
    map_add(&names, wanted->name, wanted->name);
    EACH (line, &pair->attempts[side].rows) {
        const struct row followed = lineage_follow_variant(arena, line, former, pair->variant, &names);
        if (line->status == STATUS_OK && text_equal(series_in_unit(arena, &followed), key))
            return line;
    }
    return NULL;
}

/* A row that is known by its metric is broken if it is absent. Otherwise the unit as a whole decides. */
static struct pair_reading read_break(struct arena *arena, const struct slots *slots,
                                      const struct commit_pair *pair, const struct suspect *suspect) {
    struct pair_reading reading = {0};
    double is_broken[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct attempt *attempt = &pair->attempts[side];
        if (suspect->broke_in_setup)
            is_broken[side] = slots->sides[side].stage.fault != NULL;
        else if (suspect->row.metric)
            is_broken[side] = !line_of(arena, pair, side, &suspect->row);
        else
            is_broken[side] = attempt->unit &&
                              !status_is_fine(attempt_status(arena, attempt, &pair->units[side].key).status);
        const bool is_the_break = suspect->broke_in_setup && is_broken[side] > 0;
        reading.faults[side] = is_the_break ? NULL : pair->unfit[side];
        reading.is_final[side] = true;
    }
    reading.sample.value = reading.sample.best =
        (struct pair_costs){is_broken[SIDE_BASE], is_broken[SIDE_HEAD]};
    return reading;
}

static const char *why_no_value(struct arena *arena, const struct attempt *attempt, const struct row *line,
                                const struct row *wanted) {
    if (!line)
        return attempt->reason ? attempt->reason : "it does not report the row";
    if (why_no_cost(line))
        return why_no_cost(line);
    if (line->better != wanted->better || unit_factor(line->unit, wanted->unit) == 0)
        return arena_printf(arena, "it measures something else, in \"%s\"", line->unit);
    return NULL;
}

struct pair_reading commit_pair_read(struct arena *arena, const struct slots *slots,
                                     const struct commit_pair *pair, const struct suspect *suspect) {
    if (suspect->incident.kind == INCIDENT_BROKEN)
        return read_break(arena, slots, pair, suspect);
    struct pair_reading reading = {{{0, 0}, {0, 0}, 0}, {pair->unfit[0], pair->unfit[1]}, {true, true}, NULL};
    const struct row *wanted = &suspect->incident.series, *lines[SIDE_COUNT];
    if (pair->unfit[SIDE_BASE] || pair->unfit[SIDE_HEAD])
        return reading;
    for (int side = 0; side < SIDE_COUNT; side++) {
        lines[side] = line_of(arena, pair, side, wanted);
        reading.faults[side] = why_no_value(arena, &pair->attempts[side], lines[side], wanted);
        reading.is_final[side] = pair->attempts[side].ending == STATUS_TIMEOUT;
    }
    if (!lines[SIDE_BASE] || !lines[SIDE_HEAD] || reading.faults[SIDE_BASE] || reading.faults[SIDE_HEAD])
        return reading;
    const struct pairs *same_device = &pair->units[SIDE_HEAD].key.same_device;
    reading.device = device_name(same_device, lines[SIDE_HEAD]->device);
    if (!text_equal(device_name(same_device, lines[SIDE_BASE]->device), reading.device))
        reading.faults[SIDE_HEAD] = "it reports another device than the commit that it is held against";
    reading.sample = pair_sample_in(wanted->unit, lines[SIDE_BASE], lines[SIDE_HEAD]);
    return reading;
}

int commit_profile(struct slots *slots, struct task *task, enum side side, const char **folder,
                   struct error *err) {
    struct job_state *state = slots->state;
    struct unit profile = *task->unit;
    profile.command = task->unit->profile;
    profile.output = (struct unit_output){0};
    profile.key.rows = (struct strings){0};
    const struct unit units[SIDE_COUNT] = {profile, profile};
    struct task at_commits = task_at(slots, task, units);
    struct attempt attempt;
    at_commits.is_profile = true;
    *folder = NULL;
    if (job_must_stop(state))
        return 0;
    if (attempts_run(state, state->arena, (struct turn_at_unit){&at_commits, side, 1}, &attempt, err))
        return -1;
    task->attempts = at_commits.attempts;
    const int stem_length = (int)(strlen(attempt.lines) - strlen(RESULTS_ENDING));
    if (attempt.ending == STATUS_OK)
        *folder = arena_printf(state->arena, "%.*s" FILES_ENDING, stem_length, attempt.lines);
    return 0;
}
