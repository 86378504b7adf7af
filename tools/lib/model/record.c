#include "model/record.h"

#include "base/map.h"

#define RECORD outcome
static const struct field outcome_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, unit, &unit_key_schema),
    FIELD("shard", TEXT, OPTIONAL, shard),
    FIELD("node", TEXT, OPTIONAL, node),
    FIELD_OF("status", CHOICE, REQUIRED, verdict.status, status_names),
    FIELD("reason", TEXT, OPTIONAL, verdict.reason),
    FIELD_OF("attempt", OBJECT, REQUIRED, attempt, &attempt_schema),
};
const struct schema outcome_schema = SCHEMA(outcome_fields);

struct row outcome_expected_row(struct arena *arena, const struct outcome *outcome, const char *name) {
    const struct unit_key *unit = &outcome->unit;
    struct verdict verdict = attempt_row_verdict(arena, &outcome->attempt, unit, name);
    return (struct row){.suite = unit->suite,
                        .platform = unit->platform,
                        .node = outcome->node,
                        .name = name,
                        .params = unit->params,
                        .status = verdict.status,
                        .reason = verdict.reason,
                        .revision = unit->revision};
}

static struct rows rows_of_outcomes(struct arena *arena, const struct outcomes *outcomes) {
    struct rows rows = {0};
    EACH (outcome, outcomes) {
        EACH (row, &outcome->attempt.rows)
            LIST_PUSH(arena, &rows, *row);
        EACH (name, &outcome->unit.rows)
            if (!attempt_wrote(&outcome->attempt, &outcome->unit, *name))
                LIST_PUSH(arena, &rows, outcome_expected_row(arena, outcome, *name));
    }
    return rows;
}

struct rows record_rows(struct arena *arena, const struct record *record) {
    struct rows rows = rows_of_outcomes(arena, &record->outcomes);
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
    struct rows of_units = rows_of_outcomes(arena, &record->outcomes), merged = {0};
    EACH (row, &of_units)
        map_add(&owed, row_key(arena, row), row);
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

void record_merge(struct arena *arena, struct record *record, const struct record *more) {
    record->jobs = merge_jobs(arena, &record->jobs, &more->jobs);
    record->outcomes = merge_outcomes(arena, &record->outcomes, &more->outcomes);
    if (record->imported.count || more->imported.count)
        record->imported = merge_imported(arena, record, &more->imported);
}
