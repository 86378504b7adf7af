#include "judge/scope.h"

#include "base/hash.h"
#include "model/row_match.h"

struct unit_keys {
    LIST_OF(const struct unit_key *);
};

struct row outcome_place(const struct outcome *outcome) {
    const struct unit_key *unit = &outcome->unit;
    return (struct row){.suite = unit->suite,
                        .platform = unit->platform,
                        .node = outcome->node,
                        .name = unit->variant,
                        .params = unit->params};
}

static const char *key_named(struct arena *arena, struct row place, const char *name) {
    place.name = name;
    return row_key(arena, &place);
}

static void add_shape(struct scopes *scopes, const struct pairs *params) {
    uint64_t hash = HASH_START;
    EACH (param, params)
        hash = hash_add(hash, param->key);
    if (map_add(&scopes->shapes_seen, hash_text(scopes->arena, hash), ""))
        LIST_PUSH(scopes->arena, scopes, *params);
}

static void add_unit(struct scopes *scopes, const struct outcome *outcome) {
    struct arena *arena = scopes->arena;
    struct row place = outcome_place(outcome);
    add_shape(scopes, &place.params);
    EACH (name, &outcome->unit.rows)
        map_add(&scopes->rows, key_named(arena, place, *name), "");
    if (outcome->unit.matching == MATCH_EXACT)
        return;
    const char *key = key_named(arena, place, NULL);
    map_add(&scopes->families, key, ARENA_NEW(arena, struct unit_keys));
    LIST_PUSH(arena, (struct unit_keys *)map_get(&scopes->families, key), &outcome->unit);
}

static struct scopes of_units(struct arena *arena, const struct sheet *head, bool only_unwell) {
    struct scopes scopes = {
        .arena = arena, .rows.arena = arena, .families.arena = arena, .shapes_seen.arena = arena};
    EACH (outcome, &head->record->outcomes)
        if (!only_unwell || outcome->verdict.status != STATUS_OK)
            add_unit(&scopes, outcome);
    return scopes;
}

struct scopes scopes_of_units(struct arena *arena, const struct sheet *head) {
    return of_units(arena, head, false);
}

struct scopes scopes_of_gaps(struct arena *arena, const struct sheet *head) {
    struct scopes gaps = of_units(arena, head, true);
    EACH (group, head) {
        const struct row *line = (*group)->gravest;
        if ((*group)->lead && status_is_fine(line->status))
            continue;
        add_shape(&gaps, &line->params);
        map_add(&gaps.rows, row_key(arena, line), "");
    }
    return gaps;
}

static bool covers_in_shape(struct arena *scratch, const struct scopes *scopes, const struct pairs *shape,
                            const struct row *row) {
    struct row place = *row;
    place.params = (struct pairs){0};
    EACH (param, shape) {
        const char *value = pairs_get(&row->params, param->key);
        if (!value)
            return false;
        LIST_PUSH(scratch, &place.params, (struct pair){param->key, value});
    }
    const struct unit_keys *units = map_get(&scopes->families, key_named(scratch, place, NULL));
    if (units)
        EACH (unit, units)
            if ((*unit)->matching == MATCH_ANY || row_answers(*unit, row->name))
                return true;
    return map_get(&scopes->rows, row_key(scratch, &place)) != NULL;
}

bool scopes_cover(const struct scopes *scopes, const struct row *row) {
    struct arena scratch = {0};
    bool covered = false;
    EACH (shape, scopes)
        covered = covered || covers_in_shape(&scratch, scopes, shape, row);
    arena_free(&scratch);
    return covered;
}
