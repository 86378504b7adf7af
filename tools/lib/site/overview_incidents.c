#include "site/overview_incidents.h"

/* A break is about a unit, and anything else about a series. */
static const char *subject_of(struct arena *arena, const struct incident *incident) {
    return incident->kind == INCIDENT_BROKEN && incident->unit_id
               ? unit_on_node(arena, incident->unit_id, incident->series.node)
               : row_series_key(arena, &incident->series);
}

static const char *unit_of(struct arena *arena, const struct finding *finding) {
    return finding->outcome ? unit_on_node(arena, finding->outcome->unit.id, finding->row.node) : "";
}

struct incident_updates incident_updates_of(const struct site_data *data) {
    struct incident_updates updates = {data, .breaks.arena = data->arena};
    EACH (incident, &data->ledger.incidents)
        if (incident->kind == INCIDENT_BROKEN && incident_is_live(incident))
            map_add(&updates.breaks, subject_of(data->arena, incident), incident);
    return updates;
}

/* The runs on either side of the start of a row's present gap. Either may be NULL. */
struct break_start {
    const struct run_info *last_good, *since;
};

static struct break_start start_of_break(const struct site_data *data, struct arena *scratch,
                                         const struct row *row) {
    const struct known_row *known = map_get(&data->rows_by_key, row_key(scratch, row));
    struct break_start start = {0};
    size_t last_good = SIZE_MAX;
    if (!known)
        return start;
    EACH (series, &known->metrics) {
        const size_t newest = site_run_number(data, (*series)->items[(*series)->count - 1].run);
        last_good = newest < last_good ? newest : last_good;
    }
    start.last_good = last_good == SIZE_MAX ? NULL : data->runs.items[last_good].info;
    EACH (gap, &known->gaps)
        if (gap->run < last_good && gap->status != STATUS_SKIPPED)
            start.since = data->runs.items[gap->run].info;
    return start;
}

/* With no record of a break, the gate dates it to the run that it judges. The site has seen all runs. */
static void date_break(const struct site_data *data, struct arena *scratch, struct finding *finding,
                       struct incident *unrecorded) {
    const struct break_start start = start_of_break(data, scratch, &finding->row);
    if (!start.since)
        return;
    finding->before = start.last_good ? start.last_good->commit : NULL;
    finding->after = start.since->commit;
    finding_add_reason(data->arena, finding, arena_printf(data->arena, "since run %s", start.since->id));
    if (unrecorded && start.since->date < unrecorded->since.date) {
        unrecorded->since = run_mark_of(start.since);
        unrecorded->last_good = start.last_good ? run_mark_of(start.last_good) : (struct run_mark){0};
    }
}

void incident_updates_add(struct incident_updates *updates, struct finding **stand, size_t count,
                          const struct incidents *changes) {
    struct arena scratch = {0};
    struct map changed = {.arena = &scratch}, standing = {.arena = &scratch};
    EACH (incident, changes)
        map_add(&changed, subject_of(&scratch, incident), incident);
    for (size_t i = 0; i < count; i++) {
        struct finding *finding = stand[i];
        const char *unit = unit_of(&scratch, finding);
        const struct incident *recorded = map_get(&updates->breaks, unit);
        struct incident *unrecorded = recorded ? NULL : map_get(&changed, unit);
        map_add(&standing, row_series_key(&scratch, &finding->row), finding);
        if (recorded || finding->verdict == VERDICT_BROKEN)
            map_add(&standing, unit, finding);
        if (finding->verdict != VERDICT_BROKEN)
            continue;
        if (recorded || unrecorded)
            finding->incident = (recorded ? recorded : unrecorded)->id;
        if (!recorded)
            date_break(updates->data, &scratch, finding, unrecorded);
    }
    EACH (incident, changes)
        if (incident->state == INCIDENT_ENDED || map_get(&standing, subject_of(&scratch, incident)))
            LIST_PUSH(updates->data->arena, &updates->changes.incidents, *incident);
    arena_free(&scratch);
}
