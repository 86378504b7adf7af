#include "plan/durations.h"

/* A new revision is a new method, and what the old one took says nothing of it. */
static const char *history_key(struct arena *arena, const struct unit_key *key) {
    return key->revision ? arena_printf(arena, "%s/%s", key->id, key->revision) : arena_copy(arena, key->id);
}

struct unit_durations *durations_of_unit(const struct durations *history, const struct unit_key *key) {
    struct arena scratch = {0};
    struct unit_durations *entry =
        map_get(&history->by_id, key->revision ? history_key(&scratch, key) : key->id);
    arena_free(&scratch);
    return entry;
}

static struct unit_durations *entry_for(struct durations *history, const struct unit_key *key) {
    struct arena *arena = history->by_id.arena;
    struct unit_durations *entry = durations_of_unit(history, key);
    if (!entry) {
        entry = ARENA_NEW(arena, struct unit_durations);
        entry->key = (struct unit_key){.id = arena_copy(arena, key->id),
                                       .platform = arena_copy(arena, key->platform),
                                       .variant = arena_copy(arena, key->variant)};
        map_add(&history->by_id, history_key(arena, key), entry);
        LIST_PUSH(arena, history, entry);
    }
    return entry;
}

void durations_follow_renames(struct durations *history, const struct units *units) {
    struct arena *arena = history->by_id.arena;
    EACH (unit, units)
        EACH (name, &unit->key.renamed_from) {
            struct unit_key former = unit->key;
            former.id = unit_id_as(arena, &unit->key, *name);
            map_add(&history->by_id, history_key(arena, &former), entry_for(history, &unit->key));
        }
}

/* It ran into its own limit, took its job down with it, or had nearly all of the job's time. */
static bool hung(const struct record *record, const struct attempt *attempt) {
    if (!attempt->interrupted || attempt->ending == STATUS_MISSING)
        return attempt->ending == STATUS_TIMEOUT || attempt->ending == STATUS_MISSING;
    EACH (job, &record->jobs)
        if (text_equal(job->id, attempt->job))
            return attempt->seconds > 0.8 * job->seconds;
    return false;
}

/* What was cut last night goes first. But what hung when it last started goes last, even if it was cut since:
 * otherwise two hangs would take turns at using up the shard. */
static void note_turn(struct unit_durations *entry, const struct record *record,
                      const struct attempt *attempt) {
    if (entry->started || entry->nights_unstarted >= RECENT_OBSERVATIONS)
        return;
    entry->started = attempt->number > 0;
    if (entry->started && hung(record, attempt))
        entry->turn = TURN_LAST;
    else if (entry->nights_unstarted == 0 && (attempt->interrupted || !entry->started))
        entry->turn = TURN_FIRST;
    entry->nights_unstarted += !entry->started;
}

int durations_gpus(const struct durations *history, const char *platform) {
    const int *gpus = map_get(&history->gpus, platform);
    return gpus ? *gpus : 0;
}

static void note_gpus(struct durations *history, const struct record *record) {
    struct arena *arena = history->gpus.arena = history->by_id.arena;
    EACH (job, &record->jobs) {
        if (!job->platform || !job->host.device_count || durations_gpus(history, job->platform))
            continue;
        int *fewest = ARENA_NEW(arena, int);
        *fewest = job->host.device_count;
        EACH (other, &record->jobs)
            if (text_equal(other->platform, job->platform) && other->host.device_count &&
                other->host.device_count < *fewest)
                *fewest = other->host.device_count;
        map_add(&history->gpus, arena_copy(arena, job->platform), fewest);
    }
}

void durations_add(struct durations *history, const struct record *record) {
    history->runs++;
    note_gpus(history, record);
    EACH (outcome, &record->outcomes) {
        struct unit_durations *entry = entry_for(history, &outcome->unit);
        if (!record->run.trial) {
            entry->latest_run = entry->latest_run ? entry->latest_run : history->runs;
            note_turn(entry, record, &outcome->attempt);
        }
        /* A quarantined unit never started, and is lacking once its `skip` is taken away. */
        if (entry->latest_run == history->runs)
            entry->lacking |= !status_is_fine(outcome->result.status) || !outcome->attempt.number;
        enum status ending = outcome->attempt.ending;
        bool complete = outcome->result.status == STATUS_OK;
        struct observations *list = record->run.trial ? &entry->trial : &entry->nightly;
        if ((complete || ending == STATUS_TIMEOUT || ending == STATUS_CANCELLED) &&
            list->count < RECENT_OBSERVATIONS)
            list->items[list->count++] = (struct observation){outcome->attempt.seconds, complete};
    }
}

bool durations_is_enough_for(const struct durations *history, const struct units *units) {
    EACH (unit, units) {
        const struct unit_durations *entry = durations_of_unit(history, &unit->key);
        if (!unit->skip && (!entry || entry->nightly.count < RECENT_OBSERVATIONS))
            return false;
    }
    return true;
}

void durations_keep_lacking(const struct durations *history, struct units *units) {
    size_t kept = 0;
    EACH (unit, units) {
        const struct unit_durations *entry = durations_of_unit(history, &unit->key);
        if (!unit->skip && (!entry || !entry->latest_run || entry->lacking))
            units->items[kept++] = *unit;
    }
    units->count = kept;
}

const struct observations *durations_evidence(const struct unit_durations *unit) {
    return unit->nightly.count ? &unit->nightly : &unit->trial;
}
