#include "plan/history.h"

static struct unit_history *entry_for(struct history *history, const struct unit_key *key) {
    struct arena *arena = history->by_id.arena;
    struct unit_history *entry = map_get(&history->by_id, key->id);
    if (!entry) {
        entry = ARENA_NEW(arena, struct unit_history);
        entry->key = (struct unit_key){.id = arena_copy(arena, key->id),
                                       .platform = arena_copy(arena, key->platform),
                                       .variant = arena_copy(arena, key->variant)};
        map_add(&history->by_id, entry->key.id, entry);
        LIST_PUSH(arena, history, entry);
    }
    return entry;
}

/* What was cut goes first next time, unless it was itself what used up the time. */
static enum turn next_turn(const struct record *record, const struct outcome *outcome) {
    const struct attempt *attempt = &outcome->attempt;
    if (attempt->ending == STATUS_NOT_RUN || (attempt->ending == STATUS_MISSING && !attempt->number))
        return TURN_FIRST;
    if (attempt->ending == STATUS_MISSING) /* the job died under it */
        return TURN_LAST;
    if (!attempt->interrupted)
        return attempt->ending == STATUS_TIMEOUT ? TURN_LAST : TURN_USUAL;
    EACH (job, &record->jobs)
        if (text_equal(job->id, attempt->job) && attempt->seconds > 0.8 * job->seconds)
            return TURN_LAST;
    return TURN_FIRST;
}

void history_add(struct history *history, const struct record *record) {
    history->runs++;
    EACH (outcome, &record->outcomes) {
        struct unit_history *entry = entry_for(history, &outcome->unit);
        if (!record->run.trial && !entry->latest_run) {
            entry->latest_run = history->runs;
            entry->turn = next_turn(record, outcome);
        }
        /* A quarantined unit never started, and is lacking once its `skip` is taken away. */
        if (entry->latest_run == history->runs)
            entry->lacking |= !status_is_fine(outcome->verdict.status) || !outcome->attempt.number;
        enum status ending = outcome->attempt.ending;
        bool complete = outcome->verdict.status == STATUS_OK;
        struct observations *list = record->run.trial ? &entry->trial : &entry->nightly;
        if ((complete || ending == STATUS_TIMEOUT || ending == STATUS_CANCELLED) &&
            list->count < HISTORY_WINDOW)
            list->items[list->count++] = (struct observation){outcome->attempt.seconds, complete};
    }
}

bool history_is_enough_for(const struct history *history, const struct units *units) {
    EACH (unit, units) {
        const struct unit_history *entry = map_get(&history->by_id, unit->key.id);
        if (!unit->skip && (!entry || entry->nightly.count < HISTORY_WINDOW))
            return false;
    }
    return true;
}

void history_keep_lacking(const struct history *history, struct units *units) {
    size_t kept = 0;
    EACH (unit, units) {
        const struct unit_history *entry = map_get(&history->by_id, unit->key.id);
        if (!unit->skip && (!entry || !entry->latest_run || entry->lacking))
            units->items[kept++] = *unit;
    }
    units->count = kept;
}

const struct observations *history_evidence(const struct unit_history *unit) {
    return unit->nightly.count ? &unit->nightly : &unit->trial;
}
