#include "judge/competitor_names.h"

#include "base/map.h"

static const char *variant_of(const struct finding *finding) {
    return finding->outcome ? finding->outcome->unit.variant : NULL;
}

/* A competitor that failed, or that only the baseline has, still has a finding. */
static bool suite_has_competitor(const struct judgement *judgement, const struct unit_key *unit) {
    struct unit_key terms = *unit;
    EACH (finding, judgement) {
        const struct pairs *params = &finding->row.params;
        terms.variant = variant_of(finding);
        if (text_equal(finding->row.suite, unit->suite) && unit_has_competitor(&terms, params) &&
            (!finding->outcome || unit_has_competitor(&finding->outcome->unit, params)))
            return true;
    }
    return false;
}

/* The values that the suite's rows have for this param, each once. */
static struct strings values_in_suite(const struct judgement *judgement, const char *suite,
                                      const char *param) {
    const bool names_variants = text_equal(param, SHARED_ROW_PARAM);
    struct map seen = {.arena = judgement->arena};
    struct strings values = {0};
    EACH (finding, judgement) {
        const char *value = names_variants ? variant_of(finding) : pairs_get(&finding->row.params, param);
        if (value && text_equal(finding->row.suite, suite) && map_add(&seen, value, value))
            LIST_PUSH(judgement->arena, &values, value);
    }
    return values;
}

static const char *describe_absence(const struct judgement *judgement, const struct unit_key *unit) {
    struct arena *arena = judgement->arena;
    const struct named_list *param = &unit->competitors.items[0];
    const struct strings values = values_in_suite(judgement, unit->suite, param->name);
    EACH (value, &param->values)
        if (strings_contain(&values, *value))
            return arena_printf(arena, "the variant that measures %s=%s must have `competitors` too",
                                param->name, *value);
    if (!values.count || !param->values.count)
        return arena_printf(arena, "`competitors` names the param \"%s\", and no row matches it",
                            param->name);
    return arena_printf(arena, "`competitors` names %s=%s, which no row has%s", param->name,
                        strings_join(arena, &param->values, ","),
                        text_suggest(arena, param->values.items[0], &values));
}

static const char *describe_misspelt_param(const struct judgement *judgement, const char *suite,
                                           const char *param) {
    struct arena *arena = judgement->arena;
    struct strings names = {0};
    LIST_PUSH(arena, &names, SHARED_ROW_PARAM);
    EACH (finding, judgement)
        EACH (pair, &finding->row.params)
            if (text_equal(finding->row.suite, suite) && !strings_contain(&names, pair->key))
                LIST_PUSH(arena, &names, pair->key);
    if (strings_contain(&names, param) || !text_nearest(param, &names))
        return NULL;
    return arena_printf(arena, "`competitors` names the param \"%s\", which no row has%s", param,
                        text_suggest(arena, param, &names));
}

static const char *describe_misspelt_value(struct arena *arena, const struct named_list *param,
                                           const struct strings *values) {
    struct strings unnamed = {0};
    EACH (value, values)
        if (!strings_contain(&param->values, *value))
            LIST_PUSH(arena, &unnamed, *value);
    /* If only one value is left it is the project's own, however like a competitor's name it is. */
    if (unnamed.count < 2)
        return NULL;
    EACH (name, &param->values)
        if (!strings_contain(values, *name) && text_nearest(*name, &unnamed))
            return arena_printf(arena, "`competitors` names %s=%s, which no row has%s", param->name, *name,
                                text_suggest(arena, *name, &unnamed));
    return NULL;
}

const char *why_competitors_are_misnamed(const struct judgement *judgement, const struct unit_key *unit) {
    if (!suite_has_competitor(judgement, unit))
        return describe_absence(judgement, unit);
    EACH (param, &unit->competitors) {
        const struct strings values = values_in_suite(judgement, unit->suite, param->name);
        const char *why = values.count ? describe_misspelt_value(judgement->arena, param, &values)
                                       : describe_misspelt_param(judgement, unit->suite, param->name);
        if (why)
            return why;
    }
    return NULL;
}
