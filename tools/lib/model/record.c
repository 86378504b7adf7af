#include "model/record.h"

#include <strings.h>

#include "base/map.h"

#define RECORD outcome
static const struct field outcome_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, unit, &unit_key_schema),
    FIELD("shard", TEXT, OPTIONAL, shard),
    FIELD("node", TEXT, OPTIONAL, node),
    FIELD("setup_estimate_seconds", SECONDS, OPTIONAL, setup_estimate_seconds),
    FIELD_OF("status", CHOICE, REQUIRED, result.status, status_names),
    FIELD("reason", TEXT, OPTIONAL, result.reason),
    FIELD_OF("attempt", OBJECT, REQUIRED, attempt, &attempt_schema),
};
const struct schema outcome_schema = SCHEMA(outcome_fields);

struct row outcome_expected_row(const struct outcome *outcome, const char *name,
                                const struct answer *answer) {
    const struct unit_key *unit = &outcome->unit;
    return (struct row){.suite = unit->suite,
                        .platform = unit->platform,
                        .node = outcome->node,
                        .name = name,
                        .params = unit->params,
                        .status = answer->result.status,
                        .reason = answer->result.reason,
                        .revision = unit->revision};
}

struct row outcome_place(const struct outcome *outcome) {
    const struct unit_key *unit = &outcome->unit;
    return (struct row){.suite = unit->suite,
                        .platform = unit->platform,
                        .node = outcome->node,
                        .name = unit->variant,
                        .params = unit->params};
}

bool outcome_is_set_aside(const struct outcome *outcome) {
    return outcome->attempt.ending == STATUS_SKIPPED && !outcome->attempt.number;
}

bool record_device_is_cpu(const struct record *record, const char *device) {
    if (!device)
        return false;
    EACH (job, &record->jobs)
        if (text_equal(device, job->host.cpu))
            return true;
    return strcasecmp(device, "cpu") == 0;
}

static void separate_shared_rows(struct arena *arena, struct unit_rows *rows) {
    struct arena scratch = {0};
    struct map first_writers = {.arena = &scratch}, shared = {.arena = &scratch};
    EACH (each, rows) {
        const char *key = row_key(&scratch, &each->row);
        if (!map_add(&first_writers, key, each->outcome) && map_get(&first_writers, key) != each->outcome)
            map_add(&shared, key, key);
    }
    EACH (each, rows)
        if (shared.count && map_get(&shared, row_key(&scratch, &each->row)))
            each->row.params =
                pairs_with(arena, &each->row.params, SHARED_ROW_PARAM, each->outcome->unit.variant);
    arena_free(&scratch);
}

struct unit_rows record_unit_rows(struct arena *arena, const struct record *record) {
    struct unit_rows rows = {0};
    EACH (outcome, &record->outcomes) {
        EACH (row, &outcome->attempt.rows)
            LIST_PUSH(arena, &rows, (struct unit_row){*row, outcome});
        const struct strings *names = &outcome->unit.rows;
        const struct answer *answers = attempt_answers(arena, &outcome->attempt, &outcome->unit);
        for (size_t i = 0; i < names->count; i++)
            if (!answers[i].written)
                LIST_PUSH(
                    arena, &rows,
                    (struct unit_row){outcome_expected_row(outcome, names->items[i], &answers[i]), outcome});
    }
    separate_shared_rows(arena, &rows);
    return rows;
}

struct rows record_rows(struct arena *arena, const struct record *record) {
    struct unit_rows of_units = record_unit_rows(arena, record);
    struct rows rows = {0};
    struct map jobs = {.arena = arena};
    EACH (job, &record->jobs)
        map_add(&jobs, job->id, job);
    EACH (each, &of_units) {
        const struct job *job =
            each->outcome->attempt.job ? map_get(&jobs, each->outcome->attempt.job) : NULL;
        if (job)
            each->row.versions = &job->versions;
        LIST_PUSH(arena, &rows, each->row);
    }
    EACH (row, &record->imported)
        LIST_PUSH(arena, &rows, *row);
    return rows;
}

static struct jobs merge_jobs(struct arena *arena, const struct jobs *old, const struct jobs *more) {
    struct jobs merged = {.items = ARENA_ARRAY(arena, struct job, old->count + more->count)};
    struct map by_id = {.arena = arena};
    for (size_t i = 0; i < old->count + more->count; i++) {
        const struct job *job = i < old->count ? &old->items[i] : &more->items[i - old->count];
        struct job *known = map_get(&by_id, job->id);
        if (!known) {
            map_add(&by_id, job->id, &merged.items[merged.count]);
            merged.items[merged.count++] = *job;
        } else if (job->seconds > known->seconds) { /* it was still running at the earlier upload */
            *known = *job;
        }
    }
    return merged;
}

static struct outcomes merge_outcomes(struct arena *arena, const struct outcomes *old,
                                      const struct outcomes *more) {
    struct outcomes merged = {.items = ARENA_ARRAY(arena, struct outcome, old->count + more->count)};
    struct map by_unit = {.arena = arena};
    for (size_t i = 0; i < old->count + more->count; i++) {
        const struct outcome *outcome = i < old->count ? &old->items[i] : &more->items[i - old->count];
        const char *key = unit_on_node(arena, outcome->unit.id, outcome->node);
        struct outcome *known = map_get(&by_unit, key);
        if (!known) {
            map_add(&by_unit, key, &merged.items[merged.count]);
            merged.items[merged.count++] = *outcome;
        } else if (attempt_compare(&known->attempt, &outcome->attempt) != 0 &&
                   attempt_that_counts(&known->attempt, &outcome->attempt) == &outcome->attempt) {
            *known = *outcome;
        }
    }
    return merged;
}

/* A newer import replaces its own series, and any note that a row which it has measured was absent. Where a
 * unit accounts for a row, the unit is believed. */
static struct rows merge_imported(struct arena *arena, const struct record *record, const struct rows *more) {
    struct map owed = {.arena = arena}, newer = {.arena = arena}, placed = {.arena = arena};
    struct unit_rows of_units = record_unit_rows(arena, record);
    struct rows merged = {0};
    EACH (each, &of_units)
        map_add(&owed, row_key(arena, &each->row), each);
    EACH (row, more) {
        map_add(&newer, row_series_key(arena, row), row);
        map_add(&newer, row_key(arena, row), row);
    }
    const struct rows *old = &record->imported;
    for (size_t i = 0; i < old->count + more->count; i++) {
        const struct row *row = i < old->count ? &old->items[i] : &more->items[i - old->count];
        const char *series = row_series_key(arena, row), *key = row_key(arena, row);
        const struct row *replacement = map_get(&newer, series);
        bool outdated = !replacement && !row->value.known && map_get(&newer, key);
        if (!outdated && !map_get(&owed, key) && map_add(&placed, series, row))
            LIST_PUSH(arena, &merged, replacement ? *replacement : *row);
    }
    return merged;
}

static struct kept_gates merge_gates(struct arena *arena, const struct kept_gates *old,
                                     const struct kept_gates *more) {
    struct kept_gates merged = {0};
    EACH (gate, old) {
        bool is_replaced = false;
        EACH (newer, more)
            is_replaced |= text_equal(gate->units, newer->units);
        if (!is_replaced)
            LIST_PUSH(arena, &merged, *gate);
    }
    EACH (gate, more)
        LIST_PUSH(arena, &merged, *gate);
    return merged;
}

void record_merge(struct arena *arena, struct record *record, const struct record *more) {
    if (!record->outcomes.count && more->outcomes.count)
        record->release = more->release;
    record->gates = merge_gates(arena, &record->gates, &more->gates);
    record->jobs = merge_jobs(arena, &record->jobs, &more->jobs);
    record->outcomes = merge_outcomes(arena, &record->outcomes, &more->outcomes);
    if (record->imported.count || more->imported.count)
        record->imported = merge_imported(arena, record, &more->imported);
}
