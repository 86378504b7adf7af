#include "judge/pair_samples.h"

#include "judge/lineage.h"

/* The best of many iterations is better than the best of few, so the sides must have about as many. */
#define WIDEST_ITERATION_RATIO 2.0

/* One process of the base, under the head's names. */
struct base_lines {
    struct map by_series, leads;
};

static bool is_usable(const struct row *line) {
    return line->status == STATUS_OK && !why_no_cost(line);
}

static struct base_lines index_base(struct arena *scratch, const struct attempt_pair *pair,
                                    const struct unit_key *base, const struct unit_key *head) {
    struct base_lines lines = {{.arena = scratch}, {.arena = scratch}};
    struct map rows_seen = {.arena = scratch}, head_names = {.arena = scratch};
    const bool was_renamed = !text_equal(base->variant, head->variant);
    if (was_renamed)
        lineage_note_names(&head_names, head, &pair->head);
    EACH (line, &pair->base.rows) {
        if (!is_usable(line))
            continue;
        const struct row named =
            was_renamed ? lineage_follow_variant(scratch, line, base->variant, head->variant, &head_names)
                        : *line;
        const char *key = series_in_unit(scratch, &named);
        map_add(&lines.by_series, key, line);
        if (map_add(&rows_seen, row_key(scratch, line), line))
            map_add(&lines.leads, key, line);
    }
    return lines;
}

/* Where a tool gives only quartiles, the better one is the nearest thing to a best iteration. */
static struct pair_costs best_values(const struct row *base, const struct row *head) {
    const bool is_rate = head->better == BETTER_HIGHER;
    const struct number choices[][SIDE_COUNT] = {
        {[SIDE_BASE] = is_rate ? base->max : base->min, [SIDE_HEAD] = is_rate ? head->max : head->min},
        {[SIDE_BASE] = is_rate ? base->q3 : base->q1, [SIDE_HEAD] = is_rate ? head->q3 : head->q1},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const struct number of_base = choices[i][SIDE_BASE], of_head = choices[i][SIDE_HEAD];
        if (of_base.known && of_head.known && of_base.value > 0 && of_head.value > 0)
            return (struct pair_costs){of_base.value, of_head.value};
    }
    return (struct pair_costs){base->value.value, head->value.value};
}

struct pair_sample pair_sample_in(const char *unit, const struct row *base, const struct row *head) {
    const struct pair_costs best = best_values(base, head);
    const double of_base = unit_factor(base->unit, unit), of_head = unit_factor(head->unit, unit);
    const enum direction better = head->better;
    return (struct pair_sample){
        .value = {cost_of(base->value.value * of_base, better), cost_of(head->value.value * of_head, better)},
        .best = {cost_of(best.base * of_base, better), cost_of(best.head * of_head, better)}};
}

static struct series_pairs *series_for(struct arena *arena, struct sample_table *table, const char *key) {
    struct series_pairs *series = map_get(&table->by_series, key);
    if (!series) {
        series = ARENA_NEW(arena, struct series_pairs);
        map_add(&table->by_series, arena_copy(arena, key), series);
        LIST_PUSH(arena, table, series);
    }
    return series;
}

static void add_pair(struct arena *arena, struct sample_table *table, const struct attempt_pair *pair,
                     const struct unit_key *base_unit, const struct unit_key *head_unit) {
    struct arena scratch = {0};
    const struct base_lines base_lines = index_base(&scratch, pair, base_unit, head_unit);
    struct map rows_seen = {.arena = &scratch};
    EACH (line, &pair->head.rows) {
        const char *key = series_in_unit(&scratch, line);
        const struct row *base = map_get(&base_lines.by_series, key);
        const bool leads = line->status == STATUS_OK && map_add(&rows_seen, row_key(&scratch, line), line);
        if (!base || !is_usable(line) || unit_factor(base->unit, line->unit) == 0)
            continue;
        struct series_pairs *series = series_for(arena, table, key);
        series->leads |= leads || map_get(&base_lines.leads, key);
        series->iterations[SIDE_BASE] += base->sample_count;
        series->iterations[SIDE_HEAD] += line->sample_count;
        LIST_PUSH(arena, &series->lines, (struct line_pair){base, line});
        struct pair_sample sample = pair_sample_in(line->unit, base, line);
        sample.build = pair_build(pair);
        LIST_PUSH(arena, series, sample);
    }
    arena_free(&scratch);
}

void samples_update(struct arena *arena, struct sample_table *table, const struct pairing *pairing,
                    const struct unit_key *base, const struct unit_key *head) {
    table->by_series.arena = arena;
    for (; table->pairs_taken < pairing->count; table->pairs_taken++)
        add_pair(arena, table, &pairing->items[table->pairs_taken], base, head);
}

struct pair_result series_pairs_test(const struct series_pairs *series, const struct pair_rules *rules) {
    const double of_base = series->iterations[SIDE_BASE], of_head = series->iterations[SIDE_HEAD];
    if (of_base <= WIDEST_ITERATION_RATIO * of_head && of_head <= WIDEST_ITERATION_RATIO * of_base)
        return pair_test(series->items, series->count, rules);
    struct arena scratch = {0};
    struct pair_sample *by_value = ARENA_ARRAY(&scratch, struct pair_sample, series->count);
    for (size_t i = 0; i < series->count; i++) {
        by_value[i] = series->items[i];
        by_value[i].best = by_value[i].value;
    }
    const struct pair_result result = pair_test(by_value, series->count, rules);
    arena_free(&scratch);
    return result;
}
