#include "judge/golden.h"

#include "base/quantity.h"
#include "judge/scope.h"

static struct row placed(const struct golden_set *set, const struct golden_value *value, const char *node) {
    struct row row = value->row;
    row.suite = set->suite;
    row.platform = set->platform;
    row.node = node;
    return row;
}

static const char *key_of_set(struct arena *arena, const struct golden_set *set) {
    return place_key(arena, &(struct row){.suite = set->suite, .platform = set->platform});
}

/* Golden values name no node, and stand for the head's if it has one. */
static const char *node_of(const struct sheet *head) {
    return head->count ? head->items[0]->gravest->node : NULL;
}

struct rows golden_rows(struct arena *arena, const struct golden *golden, const struct sheet *head,
                        const char *node) {
    struct map places = sheet_places(arena, head);
    struct rows rows = {0};
    EACH (set, &golden->sets)
        if (map_get(&places, key_of_set(arena, set)))
            EACH (value, &set->values)
                LIST_PUSH(arena, &rows, placed(set, value, node));
    return rows;
}

static struct map values_by_series(struct arena *arena, const struct golden *golden, const char *node) {
    struct map values = {.arena = arena};
    EACH (set, &golden->sets)
        EACH (value, &set->values) {
            struct row row = placed(set, value, node);
            map_add(&values, row_series_key(arena, &row), value);
        }
    return values;
}

struct umpire {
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
    const struct umpire *umpire = context;
    if (!subject->base)
        return;
    const struct golden_value *value = map_get(&umpire->values, row_series_key(umpire->arena, subject->base));
    double worse = percent_or(value->leeway.worse, umpire->worse),
           better = percent_or(value->leeway.better, umpire->better);
    judge_values(umpire->arena, finding, subject->base, worse, better, FOUND_STALE);
    bool rate = finding->row.better == BETTER_HIGHER;
    finding->low = (struct number){rate ? -worse : -better, finding->change.known};
    finding->high = (struct number){rate ? better : worse, finding->change.known};
}

void judge_golden(struct judgement *judgement, const struct sheet *head, const struct golden *golden,
                  const struct policy *policy, struct number stale_threshold) {
    struct arena *arena = judgement->arena;
    struct umpire umpire = {
        arena, values_by_series(arena, golden, node_of(head)),
        policy->threshold.known ? policy->threshold.value : percent_or(golden->leeway.worse, GOLDEN_WORSE),
        stale_threshold.known ? stale_threshold.value : percent_or(golden->leeway.better, GOLDEN_BETTER)};
    struct sheet base = sheet_of_rows(arena, golden_rows(arena, golden, head, node_of(head)));
    judgement->baseline = AGAINST_GOLDEN;
    match_series(judgement, head, &base, policy, judge_series, &umpire);
}

static bool has_platform(const struct sheet *head, const char *platform) {
    EACH (group, head)
        if (text_equal((*group)->gravest->platform, platform))
            return true;
    return false;
}

void golden_expect_suites(struct judgement *judgement, const struct sheet *head, const struct golden *golden,
                          const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct map places = sheet_places(arena, head);
    struct rows rows = {0};
    EACH (set, &golden->sets)
        if (!map_get(&places, key_of_set(arena, set)) && has_platform(head, set->platform))
            EACH (value, &set->values)
                LIST_PUSH(arena, &rows, placed(set, value, node_of(head)));
    struct sheet nothing = sheet_of_rows(arena, (struct rows){0}), base = sheet_of_rows(arena, rows);
    match_series(judgement, &nothing, &base, policy, judge_series, NULL);
}

static struct golden_set *set_for(struct arena *arena, struct golden *golden, const struct row *row) {
    EACH (set, &golden->sets)
        if (text_equal(set->suite, row->suite) && text_equal(set->platform, row->platform))
            return set;
    LIST_PUSH(arena, &golden->sets, (struct golden_set){.suite = row->suite, .platform = row->platform});
    return &golden->sets.items[golden->sets.count - 1];
}

static bool outlives_update(const struct sheet *head, const struct scopes *gaps, const struct row *row) {
    const struct line_group *group = sheet_find(head, row);
    return group ? !group->lead : head->record->run.partial || scopes_cover(gaps, row);
}

size_t golden_update(struct arena *arena, struct golden *golden, const struct sheet *head) {
    struct map old = values_by_series(arena, golden, node_of(head)), places = sheet_places(arena, head);
    struct scopes gaps = scopes_of_gaps(arena, head);
    size_t taken = 0;
    EACH (set, &golden->sets) {
        if (!map_get(&places, key_of_set(arena, set)))
            continue;
        struct golden_set before = *set;
        *set = (struct golden_set){.suite = set->suite, .platform = set->platform, .source = set->source};
        EACH (value, &before.values) {
            struct row row = placed(set, value, node_of(head));
            if (outlives_update(head, &gaps, &row))
                LIST_PUSH(arena, &set->values, *value);
        }
    }
    EACH (group, head)
        EACH (line, &(*group)->measured) {
            const struct golden_value *before = map_get(&old, row_series_key(arena, *line));
            struct golden_set *set = set_for(arena, golden, *line);
            set->source = head->record->run;
            LIST_PUSH(arena, &set->values,
                      (struct golden_value){**line, before ? before->leeway : (struct leeway){0}});
            taken++;
        }
    return taken;
}
