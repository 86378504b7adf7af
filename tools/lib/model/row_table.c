#include "model/row_table.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"

enum { KEY_BYTES = 64 };

static void share_text(struct arena *arena, struct row_keeper *keeper, const char **text) {
    const char *known = *text ? map_get(&keeper->texts, *text) : NULL;
    if (*text && !known) {
        known = arena_copy(arena, *text);
        keeper->texts.arena = arena;
        map_add(&keeper->texts, known, known);
    }
    *text = known;
}

static const struct pairs *share_pairs(struct arena *arena, struct row_keeper *keeper,
                                       const struct pairs *params) {
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "%" PRIx64, pairs_hash(HASH_START, params));
    struct pairs *kept = map_get(&keeper->params, key);
    if (kept && pairs_compare(kept, params) == 0)
        return kept;
    kept = ARENA_NEW(arena, struct pairs);
    *kept = (struct pairs){ARENA_ARRAY(arena, struct pair, params->count), params->count, params->count};
    for (size_t i = 0; i < params->count; i++) {
        kept->items[i] = params->items[i];
        share_text(arena, keeper, &kept->items[i].key);
        share_text(arena, keeper, &kept->items[i].value);
    }
    keeper->params.arena = arena;
    map_add(&keeper->params, arena_copy(arena, key), kept);
    return kept;
}

struct row row_keep(struct arena *arena, struct row_keeper *keeper, const struct row *row) {
    struct row kept = *row;
    const char **texts[] = {&kept.suite, &kept.platform, &kept.node,   &kept.name,   &kept.metric,
                            &kept.unit,  &kept.reason,   &kept.device, &kept.driver, &kept.revision};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        share_text(arena, keeper, texts[i]);
    kept.params = *share_pairs(arena, keeper, &row->params);
    if (row->export_labels)
        kept.export_labels = share_pairs(arena, keeper, row->export_labels);
    if (row->versions)
        kept.versions = share_pairs(arena, keeper, row->versions);
    return kept;
}

const struct run_info *run_keep(struct arena *arena, struct row_keeper *keeper, const struct run_info *run) {
    struct run_info copy = *run;
    const char **texts[] = {&copy.id, &copy.commit, &copy.branch, &copy.event, &copy.url, &copy.discarded};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_add(hash, *texts[i]);
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "%" PRIx64 " %" PRId64 " %d%d%d", hash, run->date, run->undated, run->trial,
             run->partial);
    struct run_info *kept = map_get(&keeper->runs, key);
    if (!kept) {
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            share_text(arena, keeper, texts[i]);
        kept = ARENA_NEW(arena, struct run_info);
        *kept = copy;
        keeper->runs.arena = arena;
        map_add(&keeper->runs, arena_copy(arena, key), kept);
    }
    return kept;
}

void row_table_add(struct arena *arena, struct row_table *table, const struct row *row,
                   const struct run_info *run) {
    if (table->count == table->capacity) {
        table->capacity = 2 * table->capacity + 16;
        table->items = arena_resize(arena, table->items, table->capacity * sizeof *table->items);
    }
    table->items[table->count++] =
        (struct run_row){row_keep(arena, &table->keeper, row), run_keep(arena, &table->keeper, run)};
}
