#include "model/pairing.h"

#include "base/map.h"

static bool ran_to_end(const struct attempt *attempt) {
    return attempt->number > 0 && !attempt->interrupted;
}

static void keep_what_counts(struct attempt *kept, const struct attempt *attempt) {
    *kept = kept->unit ? *attempt_that_counts(kept, attempt) : *attempt;
}

struct pairing pairing_of(struct arena *arena, const struct attempts *attempts) {
    struct arena scratch = {0};
    struct pairing pairing = {0};
    struct map by_slot = {.arena = &scratch};
    struct attempt_pair *slots = ARENA_ARRAY(&scratch, struct attempt_pair, attempts->count);
    EACH (attempt, attempts) {
        const char *key = arena_printf(&scratch, "%d %s", attempt->pair, attempt->job ? attempt->job : "");
        map_add(&by_slot, key, &slots[by_slot.count]);
        struct attempt_pair *slot = map_get(&by_slot, key);
        keep_what_counts(attempt->side == SIDE_BASE ? &slot->base : &slot->head, attempt);
        if (attempt->side == SIDE_BASE)
            keep_what_counts(&pairing.base, attempt);
        pairing.rebuild_fault = !attempt->number && attempt->build > 1 ? attempt->reason : NULL;
    }
    for (size_t i = 0; i < by_slot.count; i++)
        if (ran_to_end(&slots[i].base) && ran_to_end(&slots[i].head))
            LIST_PUSH(arena, &pairing, slots[i]);
    arena_free(&scratch);
    return pairing;
}

int pair_build(const struct attempt_pair *pair) {
    return pair->head.build ? pair->head.build : 1;
}

struct build_tally pairing_latest_build(const struct pairing *pairing) {
    struct build_tally latest = {.build = 1};
    EACH (pair, pairing) {
        if (pair_build(pair) != latest.build)
            latest = (struct build_tally){.build = pair_build(pair)};
        latest.pairs++;
    }
    return latest;
}

const char *series_in_unit(struct arena *arena, const struct row *row) {
    struct row in_unit = {.name = row->name, .params = row->params, .metric = row->metric};
    if (pairs_get(&row->params, SHARED_ROW_PARAM))
        in_unit.params = pairs_with(arena, &row->params, SHARED_ROW_PARAM, NULL);
    return row_series_key(arena, &in_unit);
}

struct pool {
    struct row *row;
    LIST_OF(double);
};

static void keep_disturbance(struct gpu_notes *of_all, const struct gpu_notes *of_one) {
    of_all->disturbance = of_all->disturbance ? of_all->disturbance : of_one->disturbance;
    of_all->repeats = of_all->repeats ? of_all->repeats : of_one->repeats;
}

struct attempt pairing_pool(struct arena *arena, const struct pairing *pairing,
                            const struct attempt *attempt) {
    struct arena scratch = {0};
    struct attempt pooled = *attempt;
    struct map by_series = {.arena = &scratch};
    struct pool *pools = ARENA_ARRAY(&scratch, struct pool, attempt->rows.count);
    pooled.rows = (struct rows){0};
    EACH (pair, pairing) {
        keep_disturbance(&pooled.gpu, &pair->base.gpu);
        keep_disturbance(&pooled.gpu, &pair->head.gpu);
    }
    EACH (row, &attempt->rows)
        LIST_PUSH(arena, &pooled.rows, *row);
    for (size_t i = 0; i < pooled.rows.count; i++) {
        pools[i].row = &pooled.rows.items[i];
        map_add(&by_series, series_in_unit(&scratch, pools[i].row), &pools[i]);
    }
    EACH (pair, pairing)
        EACH (row, attempt->side == SIDE_BASE ? &pair->base.rows : &pair->head.rows) {
            struct pool *pool = map_get(&by_series, series_in_unit(&scratch, row));
            if (pool && row->status == STATUS_OK && text_equal(row->unit, pool->row->unit))
                LIST_PUSH(&scratch, pool, row->value.value);
        }
    for (struct pool *pool = pools; pool < pools + pooled.rows.count; pool++)
        if (pool->count > 1 && pool->row->status == STATUS_OK) {
            pool->row->value.known = false;
            row_summarise(pool->row, pool->items, pool->count);
        }
    arena_free(&scratch);
    return pooled;
}
