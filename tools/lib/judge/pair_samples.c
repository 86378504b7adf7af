#include "judge/pair_samples.h"

static void add_pair(struct arena *arena, struct sample_table *table, const struct attempt_pair *pair) {
    struct map base_lines = {.arena = arena}, base_leads = {.arena = arena}, rows_seen = {.arena = arena};
    EACH (line, &pair->base.rows)
        if (line->status == STATUS_OK && !why_no_cost(line)) {
            map_add(&base_lines, series_in_unit(arena, line), line);
            map_add(&base_leads, row_key(arena, line), line);
        }
    EACH (line, &pair->head.rows) {
        const char *key = series_in_unit(arena, line);
        const struct row *base = map_get(&base_lines, key);
        bool leads = line->status == STATUS_OK && map_add(&rows_seen, row_key(arena, line), line);
        double factor = base ? unit_factor(base->unit, line->unit) : 0;
        if (!base || line->status != STATUS_OK || why_no_cost(line) || factor == 0)
            continue;
        struct series_pairs *samples = map_get(&table->by_series, key);
        if (!samples) {
            map_add(&table->by_series, key, samples = ARENA_NEW(arena, struct series_pairs));
            LIST_PUSH(arena, table, samples);
        }
        LIST_PUSH(arena, &samples->lines, (struct line_pair){base, line});
        samples->leads |= leads || map_get(&base_leads, row_key(arena, base)) == base;
        LIST_PUSH(arena, samples,
                  (struct pair_sample){cost_of(base->value.value * factor, line->better),
                                       cost_of(line->value.value, line->better)});
    }
}

struct sample_table samples_of(struct arena *arena, const struct pairing *pairing) {
    struct sample_table table = {.by_series.arena = arena};
    EACH (pair, pairing)
        add_pair(arena, &table, pair);
    return table;
}
