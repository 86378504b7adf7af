#include "history/breaks.h"

#include "base/clock.h"
#include "base/hash.h"

/* The findings that say what one unit lacks. */
struct breakage {
    LIST_OF(struct finding *);
    const struct finding *unwaived; /* the first that no waiver covers, if there is one */
};

struct follower {
    struct arena *arena;
    struct incident_keeper *keeper;
    const struct past *past;
    struct nominator *nominator;
    const struct record *head;
    struct map breakages, newest_points; /* both by unit and node */
};

static const char *key_of(struct arena *arena, const struct outcome *outcome) {
    return unit_on_node(arena, outcome->unit.id, outcome->node);
}

static void gather_breakages(struct follower *follower, struct judgement *judgement) {
    struct arena *arena = follower->arena;
    EACH (finding, judgement) {
        if (finding->verdict != VERDICT_BROKEN || !finding->outcome)
            continue;
        const char *key = key_of(arena, finding->outcome);
        map_add(&follower->breakages, key, ARENA_NEW(arena, struct breakage));
        struct breakage *breakage = map_get(&follower->breakages, key);
        struct finding weighed = *finding;
        waivers_weigh(arena, &weighed, follower->nominator->waivers, date_now());
        LIST_PUSH(arena, breakage, finding);
        if (!breakage->unwaived && weighed.verdict != VERDICT_WAIVED)
            breakage->unwaived = finding;
    }
}

static const struct point *newest_point(const struct follower *follower, const struct row *row) {
    const struct past_series *past =
        map_get(&follower->past->by_series, row_series_key(follower->arena, row));
    return past ? &past->series.items[past->series.count - 1] : NULL;
}

/* Of each unit's series the one that was measured longest ago counts, as that run is the last with them all.
 */
static void gather_newest_points(struct follower *follower) {
    EACH (expected, &follower->past->expected) {
        const struct point *point = newest_point(follower, &expected->row);
        if (!point || !expected->unit)
            continue;
        const struct unit_key unit = {.suite = expected->row.suite,
                                      .platform = expected->row.platform,
                                      .variant = expected->unit->variant,
                                      .params = expected->unit->params};
        const char *key = unit_on_node(follower->arena, unit_id(follower->arena, &unit), expected->row.node);
        map_add(&follower->newest_points, key, ARENA_NEW(follower->arena, struct point));
        struct point *known = map_get(&follower->newest_points, key);
        if (!known->run || point->run->date < known->run->date)
            *known = *point;
    }
}

static struct incident new_incident(const struct follower *follower, const struct finding *finding) {
    struct arena *arena = follower->arena;
    const struct outcome *outcome = finding->outcome;
    const struct run_info *head = &follower->head->run;
    const struct point *last_good = newest_point(follower, &finding->row);
    if (!last_good)
        last_good = map_get(&follower->newest_points, key_of(arena, outcome));
    return (struct incident){
        .id = hash_text(arena, hash_add(hash_add(HASH_START, key_of(arena, outcome)), run_key(arena, head))),
        .series = outcome_place(outcome),
        .unit_id = outcome->unit.id,
        .kind = INCIDENT_BROKEN,
        .last_good = last_good ? run_mark_of(last_good->run) : (struct run_mark){0},
        .since = run_mark_of(head),
        .confirmed = run_mark_of(head),
        .told = run_mark_of(head),
        .reason = finding->reason};
}

static void explain(struct follower *follower, const struct breakage *breakage,
                    const struct incident *incident) {
    EACH (each, breakage) {
        struct finding *finding = *each;
        finding->since = incident->since.id;
        finding->before = incident->last_good.commit;
        finding->after = incident->since.commit;
        if (!run_mark_is(&incident->since, &follower->head->run))
            finding_add_reason(follower->arena, finding,
                               arena_printf(follower->arena, "since run %s", incident->since.id));
        finding_take_evidence(follower->arena, finding, &incident->evidence);
    }
}

static enum incident_state state_of(const struct outcome *outcome, const struct breakage *breakage) {
    if (breakage)
        return breakage->unwaived ? INCIDENT_OPEN : INCIDENT_WAIVED;
    return outcome_is_set_aside(outcome) ? INCIDENT_ENDED : INCIDENT_RECOVERED;
}

/* A waiver must name each row that the unit lacks. Returns true if the incident did not have them all. */
static bool add_rows(struct arena *arena, struct incident *incident, const struct breakage *breakage) {
    struct strings rows = {0};
    EACH (name, &incident->rows)
        LIST_PUSH(arena, &rows, *name);
    EACH (finding, breakage)
        if (!strings_contain(&rows, (*finding)->row.name))
            LIST_PUSH(arena, &rows, (*finding)->row.name);
    const bool has_grown = rows.count > incident->rows.count;
    incident->rows = rows;
    return has_grown;
}

/* `stored` is NULL if the unit has no live incident. */
static void follow_unit(struct follower *follower, const struct outcome *outcome,
                        const struct incident *stored) {
    const struct breakage *breakage = map_get(&follower->breakages, key_of(follower->arena, outcome));
    const enum incident_state state = state_of(outcome, breakage);
    if (!stored && state != INCIDENT_OPEN)
        return;
    struct incident incident = stored ? *stored : new_incident(follower, breakage->unwaived);
    incident.state = state;
    const bool lacks_more = state == INCIDENT_OPEN && add_rows(follower->arena, &incident, breakage);
    if (!stored || stored->state != state || lacks_more)
        keeper_change(follower->keeper, incident);
    if (breakage)
        explain(follower, breakage, &incident);
    if (state == INCIDENT_OPEN)
        nominate_break(follower->nominator, breakage->unwaived, &incident, !stored);
}

/* Whoever cancelled a night knows why its other units did not run. */
static bool was_cancelled(const struct record *head) {
    EACH (outcome, &head->outcomes)
        if (outcome->result.status == STATUS_CANCELLED)
            return true;
    return false;
}

void breaks_follow(struct judgement *judgement, struct incident_keeper *keeper, const struct past *past,
                   struct nominator *nominator) {
    struct arena *arena = judgement->arena;
    const struct record *head = keeper->lineage->head->record;
    struct follower follower = {arena, keeper, past, nominator, head, {.arena = arena}, {.arena = arena}};
    struct map live = {.arena = arena}, units = {.arena = arena}, places = {.arena = arena};
    const bool is_cancelled = was_cancelled(head);
    gather_breakages(&follower, judgement);
    if (follower.breakages.count)
        gather_newest_points(&follower);
    EACH (incident, &keeper->ledger->incidents)
        if (incident->kind == INCIDENT_BROKEN && incident->unit_id && incident_is_live(incident))
            map_add(&live, unit_on_node(arena, incident->unit_id, incident->series.node), incident);

    EACH (outcome, &head->outcomes) {
        const struct row place = outcome_place(outcome);
        const struct incident *stored = map_get(&live, key_of(arena, outcome));
        const bool was_cut_off = is_cancelled && (outcome->attempt.interrupted || !outcome->attempt.number);
        map_add(&units, key_of(arena, outcome), outcome);
        map_add(&places, place_key(arena, &place), outcome);
        /* A night that is judged late knows nothing of a later break. */
        if (!was_cut_off && (!stored || stored->since.date <= head->run.date))
            follow_unit(&follower, outcome, stored);
    }
    EACH (incident, &keeper->ledger->incidents)
        if (incident->kind == INCIDENT_BROKEN && incident->unit_id && !head->run.partial &&
            map_get(&places, place_key(arena, &incident->series)) &&
            !map_get(&units, unit_on_node(arena, incident->unit_id, incident->series.node)))
            keeper_end(keeper, *incident);
}
