#include "history/incident_keeper.h"

struct map incidents_by_series(struct arena *arena, const struct ledger *ledger) {
    struct map by_series = {.arena = arena};
    EACH (incident, &ledger->incidents) {
        const char *key = row_series_key(arena, &incident->series);
        map_add(&by_series, key, ARENA_NEW(arena, struct incidents));
        LIST_PUSH(arena, (struct incidents *)map_get(&by_series, key), *incident);
    }
    return by_series;
}

struct incident_keeper keeper_of(const struct lineage *lineage, const struct ledger *ledger) {
    struct arena *arena = lineage->arena;
    return (struct incident_keeper){arena, lineage, ledger, .by_series = incidents_by_series(arena, ledger)};
}

void keeper_change(struct incident_keeper *keeper, struct incident incident) {
    incident.id = arena_copy(keeper->arena, incident.id);
    incident.updated = run_mark_of(&keeper->lineage->head->record->run);
    LIST_PUSH(keeper->arena, &keeper->changes.incidents, incident);
}

void keeper_end(struct incident_keeper *keeper, struct incident incident) {
    if (!incident_is_live(&incident) || incident.confirmed.date > keeper->lineage->head->record->run.date)
        return;
    incident.state = INCIDENT_ENDED;
    keeper_change(keeper, incident);
}

struct incidents keeper_incidents(struct incident_keeper *keeper, const struct past_series *past,
                                  const struct row *row) {
    struct incidents found = {0};
    EACH (key, &past->keys) {
        const struct incidents *stored = map_get(&keeper->by_series, *key);
        for (size_t i = 0; stored && i < stored->count; i++) {
            struct incident incident = stored->items[i];
            incident.series.device = device_name(&keeper->lineage->same_device, incident.series.device);
            if (!text_equal(incident.series.revision, row->revision))
                keeper_end(keeper, incident);
            else if (!why_incomparable(keeper->arena, &incident.series, row))
                LIST_PUSH(keeper->arena, &found, incident);
        }
    }
    return found;
}

void keeper_note(struct incident_keeper *keeper, const struct finding *finding,
                 const struct slowdowns *slowdowns) {
    const struct row *row = &finding->row;
    EACH (slowdown, slowdowns) {
        const struct incident *stored = slowdown->stored;
        struct incident incident = slowdown->incident;
        /* An incident outlives the runs that show what its series used to be called. */
        incident.series.name = row->name;
        incident.series.params = row->params;
        if (finding->outcome)
            incident.unit_id = finding->outcome->unit.id;
        if (!stored || stored->state != incident.state || !stored->told.id != !incident.told.id ||
            row_compare_names(&stored->series, &incident.series))
            keeper_change(keeper, incident);
    }
}

void keeper_finish(struct incident_keeper *keeper, const struct judgement *judgement, int64_t newest_date) {
    EACH (finding, judgement) {
        const struct row *row = &finding->row;
        if (!ledger_watch_of(keeper->ledger, row->suite, row->platform) &&
            !ledger_watch_of(&keeper->changes, row->suite, row->platform))
            LIST_PUSH(keeper->arena, &keeper->changes.watches,
                      (struct watch){row->suite, row->platform, newest_date});
        const struct incidents *stored = finding->verdict == VERDICT_REMOVED
                                             ? map_get(&keeper->by_series, row_series_key(keeper->arena, row))
                                             : NULL;
        for (size_t i = 0; stored && i < stored->count; i++)
            keeper_end(keeper, stored->items[i]);
    }
}
