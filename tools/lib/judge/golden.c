#include "judge/golden.h"

#include "base/quantity.h"
#include "judge/gaps.h"
#include "model/row_match.h"

static struct row placed(const struct golden_set *set, const struct golden_value *value, const char *node) {
    struct row row = value->row;
    row.suite = set->suite;
    row.platform = set->platform;
    row.node = node;
    return row;
}

static struct base_row as_base_row(struct arena *arena, const struct golden_set *set,
                                   const struct golden_value *value, const char *node) {
    struct unit_key *unit = value->variant ? ARENA_NEW(arena, struct unit_key) : NULL;
    if (unit)
        unit->variant = value->variant;
    if (unit && value->in_rows)
        LIST_PUSH(arena, &unit->rows, value->row.name);
    return (struct base_row){placed(set, value, node), unit, false};
}

static void add_set(struct arena *arena, struct base_rows *rows, const struct golden_set *set,
                    const char *node) {
    struct map seen = {.arena = arena};
    EACH (value, &set->values) {
        struct base_row row = as_base_row(arena, set, value, node);
        row.leads = map_add(&seen, row_key(arena, &row.row), value);
        LIST_PUSH(arena, rows, row);
    }
}

static const char *key_of_set(struct arena *arena, const struct golden_set *set) {
    return place_key(arena, &(struct row){.suite = set->suite, .platform = set->platform});
}

/* Golden values name no node, and stand for the head's if it has one. */
static const char *node_of(const struct run_index *head) {
    return head->count ? head->items[0]->worst->node : NULL;
}

struct base_rows golden_rows(struct arena *arena, const struct golden *golden, const struct run_index *head,
                             const char *node) {
    struct map places = run_index_places(arena, head);
    struct base_rows rows = {0};
    EACH (set, &golden->sets)
        if (map_get(&places, key_of_set(arena, set)))
            add_set(arena, &rows, set, node);
    return rows;
}

/* By the series as the head names it. */
static struct map values_by_series(const struct lineage *lineage, const struct golden *golden) {
    struct arena *arena = lineage->arena;
    struct map values = {.arena = arena};
    EACH (set, &golden->sets)
        EACH (value, &set->values) {
            struct base_row old = as_base_row(arena, set, value, node_of(lineage->head));
            struct row row = lineage_rename(lineage, &old);
            map_add(&values, row_series_key(arena, &row), value);
        }
    return values;
}

struct golden_context {
    struct arena *arena;
    struct map values;
    double worse, better;
};

/* The file's reader has checked the text. */
static double percent_or(const char *text, double fallback) {
    double fraction;
    return text && percent_parse(&fraction, text, &(struct error){0}) == 0 ? fraction : fallback;
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    const struct golden_context *golden_values = context;
    if (!subject->base)
        return;
    const struct golden_value *value =
        map_get(&golden_values->values, row_series_key(golden_values->arena, subject->base));
    double worse = percent_or(value->leeway.worse, golden_values->worse),
           better = percent_or(value->leeway.better, golden_values->better);
    judge_values(golden_values->arena, finding, subject->base, worse, better, VERDICT_STALE);
    bool rate = finding->row.better == BETTER_HIGHER;
    finding->low = (struct number){rate ? -worse : -better, finding->change.known};
    finding->high = (struct number){rate ? better : worse, finding->change.known};
}

void judge_golden(struct judgement *judgement, const struct run_index *head, const struct golden *golden,
                  const struct policy *policy, struct number stale_threshold) {
    struct arena *arena = judgement->arena;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    struct golden_context golden_values = {
        arena, values_by_series(&lineage, golden),
        policy->threshold.known ? policy->threshold.value : percent_or(golden->leeway.worse, GOLDEN_WORSE),
        stale_threshold.known ? stale_threshold.value : percent_or(golden->leeway.better, GOLDEN_BETTER)};
    struct base_rows base = golden_rows(arena, golden, head, node_of(head));
    judgement->baseline = AGAINST_GOLDEN;
    match_series(judgement, &lineage, &base, policy, judge_series, &golden_values);
}

static bool has_platform(const struct run_index *head, const char *platform) {
    EACH (group, head)
        if (text_equal((*group)->worst->platform, platform))
            return true;
    return false;
}

void golden_expect_suites(struct judgement *judgement, const struct run_index *head,
                          const struct golden *golden, const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct map places = run_index_places(arena, head);
    struct base_rows rows = {0};
    EACH (set, &golden->sets)
        if (!map_get(&places, key_of_set(arena, set)) && has_platform(head, set->platform))
            add_set(arena, &rows, set, node_of(head));
    const struct run_index nothing = run_index_of_rows(arena, (struct rows){0});
    const struct lineage lineage = lineage_of(arena, &nothing, &policy->same_device);
    match_series(judgement, &lineage, &rows, policy, judge_series, NULL);
}

static struct golden_set *set_for(struct arena *arena, struct golden *golden, const struct row *row) {
    EACH (set, &golden->sets)
        if (text_equal(set->suite, row->suite) && text_equal(set->platform, row->platform))
            return set;
    LIST_PUSH(arena, &golden->sets, (struct golden_set){.suite = row->suite, .platform = row->platform});
    return &golden->sets.items[golden->sets.count - 1];
}

/* A run that skipped a row, or left it out, does not show that the row is gone. */
static bool outlives_update(const struct lineage *lineage, const struct gaps *gaps, struct base_row old) {
    old.row = lineage_rename(lineage, &old);
    if (group_is_measured(run_index_find(lineage->head, &old.row)))
        return false;
    const struct heir heir = lineage_heir(lineage, &old);
    bool unit_skipped = heir.outcome && heir.outcome->result.status == STATUS_SKIPPED;
    return unit_skipped || heir.fate == FATE_SET_ASIDE || heir.fate == FATE_NOT_SELECTED ||
           gap_for(gaps, &old.row);
}

size_t golden_update(struct arena *arena, struct golden *golden, const struct run_index *head) {
    const struct lineage lineage = lineage_of(arena, head, &(struct pairs){0});
    const struct gaps gaps = gaps_of(arena, head);
    struct map old = values_by_series(&lineage, golden), places = run_index_places(arena, head);
    size_t taken = 0;
    EACH (set, &golden->sets) {
        if (!map_get(&places, key_of_set(arena, set)))
            continue;
        struct golden_set before = *set;
        *set = (struct golden_set){.suite = set->suite, .platform = set->platform, .source = set->source};
        EACH (value, &before.values)
            if (outlives_update(&lineage, &gaps, as_base_row(arena, set, value, node_of(head))))
                LIST_PUSH(arena, &set->values, *value);
    }
    EACH (group, head)
        EACH (line, &(*group)->measured) {
            const struct golden_value *before = map_get(&old, row_series_key(arena, *line));
            struct golden_set *set = set_for(arena, golden, *line);
            set->source = head->record->run;
            const struct unit_key *unit = (*group)->outcome ? &(*group)->outcome->unit : NULL;
            LIST_PUSH(arena, &set->values,
                      (struct golden_value){
                          **line, before ? before->leeway : (struct leeway){0}, unit ? unit->variant : NULL,
                          unit && unit_expects_row(lineage.expected_names, unit, (*line)->name)});
            taken++;
        }
    return taken;
}
