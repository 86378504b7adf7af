#include "judge/lineage.h"

#include <string.h>

#include "model/row_match.h"

/* The head's units of one variant on one platform. All have the same axes, revision and `skip`. */
struct head_variant {
    const struct outcome *first;
    struct map units; /* by node and params, to their outcomes */
    struct map names; /* of the rows that they owe or wrote, if the variant was renamed */
};

struct base_rows base_rows_of(struct arena *arena, const struct run_index *index) {
    struct base_rows rows = {0};
    EACH (group, index) {
        const struct unit_key *unit = (*group)->outcome ? &(*group)->outcome->unit : NULL;
        EACH (line, *group)
            LIST_PUSH(arena, &rows, (struct base_row){**line, unit, *line == (*group)->lead});
    }
    return rows;
}

static const char *key_in_place(struct arena *arena, const struct row *place, const char *name) {
    return row_key(arena, &(struct row){.suite = place->suite, .platform = place->platform, .name = name});
}

static const char *key_of_unit(struct arena *arena, const char *node, const struct pairs *params) {
    return row_key(arena, &(struct row){.node = node, .params = *params});
}

void lineage_note_names(struct map *names, const struct unit_key *unit, const struct attempt *attempt) {
    EACH (name, &unit->rows)
        map_add(names, *name, *name);
    EACH (row, &attempt->rows)
        map_add(names, row->name, row->name);
}

/* The text with `new` for each `old`, or if `only` is set, for the one that starts there. */
static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new,
                            const char *only) {
    struct text result = {.arena = arena};
    for (const char *found = only ? only : strstr(text, old); found;
         found = only ? NULL : strstr(text, old)) {
        text_add_bytes(&result, text, (size_t)(found - text));
        text_add(&result, new);
        text = found + strlen(old);
    }
    text_add(&result, text);
    return text_string(&result);
}

/* What a row may be called now: the same, or with the variant's new name in one place or in all. */
static struct strings possible_names(struct arena *arena, const char *name, const char *former,
                                     const char *variant) {
    enum { MOST_PLACES = 8 };
    struct strings names = {0};
    LIST_PUSH(arena, &names, name);
    for (const char *at = strstr(name, former); at && names.count <= MOST_PLACES; at = strstr(at + 1, former))
        LIST_PUSH(arena, &names, replaced(arena, name, former, variant, at));
    if (names.count > 2)
        LIST_PUSH(arena, &names, replaced(arena, name, former, variant, NULL));
    return names;
}

struct row lineage_follow_variant(struct arena *arena, const struct row *row, const char *former,
                                  const char *variant, const struct map *head_names) {
    struct row followed = *row;
    if (pairs_get(&row->params, SHARED_ROW_PARAM))
        followed.params = pairs_with(arena, &row->params, SHARED_ROW_PARAM, variant);
    const struct strings candidates = possible_names(arena, row->name, former, variant);
    EACH (name, &candidates)
        if (map_get(head_names, *name)) {
            followed.name = *name;
            break;
        }
    return followed;
}

static void add_unit(struct lineage *lineage, const struct outcome *outcome) {
    struct arena *arena = lineage->arena;
    const struct unit_key *unit = &outcome->unit;
    const struct row place = outcome_place(outcome);
    const char *key = key_in_place(arena, &place, unit->variant);
    struct head_variant *variant = map_get(&lineage->variants, key);
    if (!variant) {
        variant = ARENA_NEW(arena, struct head_variant);
        *variant = (struct head_variant){outcome, {.arena = arena}, {.arena = arena}};
        map_add(&lineage->variants, key, variant);
        pairs_set_all(arena, &lineage->same_device, &unit->same_device);
        EACH (former, &unit->renamed_from)
            map_add(&lineage->variants, key_in_place(arena, &place, *former), variant);
        if (unit->renamed_from.count)
            LIST_PUSH(arena, &lineage->renamed, variant);
        if (unit->matching != MATCH_EXACT)
            LIST_PUSH(arena, &lineage->loosely_named, variant);
    }
    map_add(&variant->units, key_of_unit(arena, outcome->node, &unit->params), outcome);
    if (unit->renamed_from.count)
        lineage_note_names(&variant->names, unit, &outcome->attempt);
    EACH (name, &unit->rows)
        map_add(&lineage->variants_by_row, key_in_place(arena, &place, *name), variant);
}

struct lineage lineage_of(struct arena *arena, const struct run_index *head,
                          const struct pairs *same_device) {
    struct lineage lineage = {
        .arena = arena, .head = head, .variants.arena = arena, .variants_by_row.arena = arena};
    lineage.expected_names = ARENA_NEW(arena, struct map);
    lineage.expected_names->arena = arena;
    EACH (outcome, &head->record->outcomes)
        add_unit(&lineage, outcome);
    pairs_set_all(arena, &lineage.same_device, same_device);
    return lineage;
}

static bool expects(const struct lineage *lineage, const struct unit_key *unit, const char *name) {
    return unit_expects_row(lineage->expected_names, unit, name);
}

/* For a row that was imported. A unit that leaves its rows' names to its tool may have written any row, so it
 * is the last resort, and only where the run has all of the suite's variants. */
static const struct head_variant *guess_variant(const struct lineage *lineage, const struct row *row) {
    const struct head_variant *guess = NULL;
    EACH (each, &lineage->loosely_named) {
        const struct outcome *first = (*each)->first;
        if (!text_equal(first->unit.suite, row->suite) || !text_equal(first->unit.platform, row->platform))
            continue;
        if (expects(lineage, &first->unit, row->name))
            return *each;
        bool may_own_any = first->unit.matching == MATCH_ANY && !lineage->head->record->run.partial;
        if (may_own_any && (!guess || first->result.status != STATUS_OK))
            guess = *each;
    }
    return guess;
}

/* A row that was imported names no variant, so each one that was renamed is tried. */
static struct row guess_renamed(const struct lineage *lineage, const struct row *row) {
    EACH (each, &lineage->renamed) {
        const struct unit_key *unit = &(*each)->first->unit;
        if (!text_equal(unit->suite, row->suite) || !text_equal(unit->platform, row->platform))
            continue;
        EACH (former, &unit->renamed_from) {
            const struct row followed =
                lineage_follow_variant(lineage->arena, row, *former, unit->variant, &(*each)->names);
            if (!text_equal(followed.name, row->name))
                return followed;
        }
    }
    return *row;
}

static const char *variant_name_of(const struct base_row *old) {
    return old->unit ? old->unit->variant : pairs_get(&old->row.params, SHARED_ROW_PARAM);
}

static const struct head_variant *variant_of(const struct lineage *lineage, const struct base_row *old) {
    const struct row *row = &old->row;
    const char *name = variant_name_of(old);
    if (name)
        return map_get(&lineage->variants, key_in_place(lineage->arena, row, name));
    const struct head_variant *variant =
        map_get(&lineage->variants_by_row, key_in_place(lineage->arena, row, row->name));
    return variant ? variant : guess_variant(lineage, row);
}

/* Whether a row names its variant depends on whether another variant in the same run has it too. */
static void follow_sharing(const struct lineage *lineage, struct row *row, const char *variant) {
    const struct line_group *group = run_index_find(lineage->head, row);
    if (group)
        return;
    struct row other = *row;
    bool was_shared = pairs_get(&row->params, SHARED_ROW_PARAM) != NULL;
    other.params = pairs_with(lineage->arena, &row->params, SHARED_ROW_PARAM, was_shared ? NULL : variant);
    group = run_index_find(lineage->head, &other);
    if (group && group->outcome && text_equal(group->outcome->unit.variant, variant))
        *row = other;
}

/* The row under the name that it has since its variant was renamed. */
static struct row follow_renaming(const struct lineage *lineage, const struct base_row *old) {
    const char *former = variant_name_of(old);
    if (!former)
        return run_index_find(lineage->head, &old->row) ? old->row : guess_renamed(lineage, &old->row);
    const struct head_variant *variant = variant_of(lineage, old);
    if (!variant || text_equal(former, variant->first->unit.variant))
        return old->row;
    return lineage_follow_variant(lineage->arena, &old->row, former, variant->first->unit.variant,
                                  &variant->names);
}

struct row lineage_rename(const struct lineage *lineage, const struct base_row *old) {
    struct row row = lineage->renamed.count ? follow_renaming(lineage, old) : old->row;
    row.device = device_name(&lineage->same_device, row.device);
    const struct head_variant *variant =
        lineage->head->planned ? variant_of(lineage, &(struct base_row){row, old->unit, old->leads}) : NULL;
    if (variant) {
        row.params = unit_continue_params(lineage->arena, &variant->first->unit, &row.params);
        follow_sharing(lineage, &row, variant->first->unit.variant);
    }
    return row;
}

const struct unit_key *lineage_successor(const struct lineage *lineage, const struct base_row *old) {
    const struct head_variant *variant = lineage->head->planned ? variant_of(lineage, old) : NULL;
    return variant ? &variant->first->unit : NULL;
}

bool lineage_has_axis(const struct lineage *lineage, const struct row *row, const struct unit_key *unit,
                      const char *axis) {
    const struct head_variant *variant = variant_of(lineage, &(struct base_row){*row, unit, false});
    return variant && pairs_get(&variant->first->unit.params, axis);
}

static struct heir removed(const char *reason) {
    return (struct heir){.fate = FATE_REMOVED, .reason = reason};
}

static struct heir not_in_head(const struct lineage *lineage) {
    struct heir heir = removed("the head's suite does not have it, or no longer selects it");
    heir.fate = lineage->head->record->run.partial ? FATE_NOT_SELECTED : FATE_REMOVED;
    return heir;
}

static bool lost_an_axis(const struct unit_key *before, const struct unit_key *now) {
    EACH (axis, &before->params)
        if (!pairs_get(&now->params, axis->key))
            return true;
    return false;
}

static struct heir heir_in_variant(const struct lineage *lineage, const struct head_variant *variant,
                                   const struct base_row *old) {
    struct arena *arena = lineage->arena;
    struct pairs point = {0};
    EACH (axis, &variant->first->unit.params) {
        const char *value = pairs_get(&old->row.params, axis->key);
        if (!value)
            return (struct heir){
                .fate = FATE_UNCLAIMED,
                .reason = arena_printf(arena,
                                       "the axis \"%s\" is new; say which value continues this series, as in "
                                       "continues: {%s: %s}, or raise the revision",
                                       axis->key, axis->key, axis->value)};
        LIST_PUSH(arena, &point, (struct pair){axis->key, value});
    }
    const struct outcome *outcome = map_get(&variant->units, key_of_unit(arena, old->row.node, &point));
    if (!outcome || (old->unit && lost_an_axis(old->unit, &outcome->unit)))
        return not_in_head(lineage);
    if (old->unit && expects(lineage, old->unit, old->row.name) &&
        !expects(lineage, &outcome->unit, old->row.name))
        return removed("the suite's \"rows\" no longer name it");
    return (struct heir){.fate = FATE_OWED, .outcome = outcome};
}

struct heir lineage_heir(const struct lineage *lineage, const struct base_row *old) {
    if (!lineage->head->planned)
        return (struct heir){.fate = FATE_OWED};
    const struct head_variant *variant = variant_of(lineage, old);
    if (!variant)
        return not_in_head(lineage);
    if (outcome_is_set_aside(variant->first))
        return (struct heir){.fate = FATE_SET_ASIDE};
    if (!text_equal(variant->first->unit.revision, old->row.revision))
        return removed("its unit has a new revision");
    return heir_in_variant(lineage, variant, old);
}
