#include "ragged/routing.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "harness/label.h"
#include "harness/npy.h"

/* The routing is built before the job's memory is counted, so it must be small beside any machine's. */
enum { MOST_SLOTS = 1 << 24, MOST_HIDDEN = 1 << 20, MOST_EXPERTS = 1 << 16 };

int routing_parse_shape(struct routing *routing, const char *label, struct error *err) {
    const char *rest = label;
    int tokens, hidden, experts, top_k;
    if (label_take_number(&rest, "T", &tokens, 1, MOST_SLOTS, err) ||
        label_take_number(&rest, "_H", &hidden, 1, MOST_HIDDEN, err) ||
        label_take_number(&rest, "_E", &experts, 1, MOST_EXPERTS, err) ||
        label_take_number(&rest, "_K", &top_k, 1, MOST_SLOTS_PER_TOKEN, err) || label_end(rest, err))
        return fail_within(err, "\"%s\" is not like T512_H256_E8_K2", label);
    *routing =
        (struct routing){.tokens = tokens, .hidden = hidden, .experts = experts, .top_k = top_k, .shards = 1};
    if (routing->top_k > routing->experts)
        return fail_input(err, "%s: a token cannot choose %zu of %zu experts", label, routing->top_k,
                          routing->experts);
    if (routing_slots(routing) > MOST_SLOTS)
        return fail_input(err, "%s: T times K is more than the limit of %d", label, MOST_SLOTS);
    routing->capacity = routing_slots(routing);
    return 0;
}

int routing_parse_shard(struct routing *routing, const char *text, struct error *err) {
    const char *rest = text;
    int shard, shards;
    if (label_take_number(&rest, "", &shard, 0, MOST_EXPERTS, err) ||
        label_take_number(&rest, "/", &shards, 1, MOST_EXPERTS, err) || label_end(rest, err))
        return fail_within(err, "\"%s\" is not like 0/2", text);
    routing->shard = shard;
    routing->shards = shards;
    if (routing->shard >= routing->shards)
        return fail_input(err, "%s: shards count from 0, so the last is %zu", text, routing->shards - 1);
    if (routing->experts % routing->shards)
        return fail_input(err, "%zu experts do not divide into %zu shards", routing->experts,
                          routing->shards);
    return 0;
}

int routing_limit(struct routing *routing, double fraction, struct error *err) {
    double slots = (double)routing_slots(routing);
    /* Without the allowance, 110% of 100 would be rounded up to 111. */
    double rows = ceil(fraction * slots / (double)routing->shards - 1e-6);
    if (rows < 1)
        return fail_input(err, "the buffer would have no row");
    routing->capacity = (size_t)fmin(rows, slots);
    return 0;
}

const char *const spread_names[SPREAD_COUNT + 1] = {"uniform", "skewed", "gaps", "collapsed"};

int spread_parse(enum spread *spread, const char *name, const struct routing *routing, struct error *err) {
    for (*spread = 0; !text_equal(name, spread_names[*spread]);)
        if (++*spread == SPREAD_COUNT)
            return fail_input(err, "unknown routing \"%s\"", name);
    if (*spread == SPREAD_GAPS && routing->top_k > routing->experts / 2)
        return fail_input(err, "gaps leaves %zu experts, but a token needs %zu", routing->experts / 2,
                          routing->top_k);
    return 0;
}

/* `chance` is uniform on [0, 1). */
static size_t pick_expert(const struct routing *routing, enum spread spread, double chance) {
    size_t odd_experts = routing->experts / 2;
    switch (spread) {
    case SPREAD_SKEWED: /* expert e gets a share of about 1 / (e + 1), as by Zipf's law */
        return (size_t)pow((double)routing->experts + 1, chance) - 1;
    case SPREAD_GAPS:
        return 2 * (size_t)(chance * (double)odd_experts) + 1;
    case SPREAD_COLLAPSED:
        return (size_t)(chance * (double)routing->top_k);
    default:
        return (size_t)(chance * (double)routing->experts);
    }
}

void routing_draw(struct arena *arena, struct routing *routing, enum spread spread, uint64_t seed) {
    uint64_t counter = hash_mix(hash_add(hash_mix(seed), "ids"));
    size_t *last_token = ARENA_ARRAY(arena, size_t, routing->experts); /* that chose it, from 1 */
    routing->ids = ARENA_ARRAY(arena, int32_t, routing_slots(routing));
    for (size_t slot = 0; slot < routing_slots(routing);) {
        size_t expert = pick_expert(routing, spread, (double)(hash_mix(counter++) >> 32) * 0x1p-32);
        size_t token = slot / routing->top_k + 1;
        if (last_token[expert] != token)
            routing->ids[slot++] = (int32_t)expert;
        last_token[expert] = token;
    }
}

int routing_load(struct arena *arena, struct routing *routing, const char *folder, struct error *err) {
    const char *path = npy_path(arena, folder, "ids");
    routing->ids = ARENA_ARRAY(arena, int32_t, routing_slots(routing));
    if (npy_read(routing->ids, path, ELEMENT_INT32, &EXTENTS(routing->tokens, routing->top_k), err))
        return -1;
    for (size_t slot = 0; slot < routing_slots(routing); slot++)
        if (routing->ids[slot] < 0 || (size_t)routing->ids[slot] >= routing->experts)
            return fail_input(err, "%s: ids[%zu,%zu] is %d, but the experts are 0 to %zu", path,
                              slot / routing->top_k, slot % routing->top_k, routing->ids[slot],
                              routing->experts - 1);
    return 0;
}

/* The first row of each of the shard's experts; for the other experts, one that is past the buffer. */
static size_t *first_rows(struct arena *arena, struct routing *routing) {
    size_t *rows = ARENA_ARRAY(arena, size_t, routing->experts);
    for (size_t slot = 0; slot < routing_slots(routing); slot++)
        rows[routing->ids[slot]]++;
    for (size_t expert = 0; expert < routing->experts; expert++) {
        size_t count = rows[expert];
        bool owned = expert / routing_local_experts(routing) == routing->shard;
        rows[expert] = owned ? routing->owned : routing->capacity;
        if (!owned)
            continue;
        routing->owned += count;
        routing->empty_experts += count == 0;
        routing->most_on_one = count > routing->most_on_one ? count : routing->most_on_one;
    }
    return rows;
}

/* A counting sort, which is stable. */
void routing_sort(struct arena *arena, struct routing *routing) {
    size_t *next_row = first_rows(arena, routing);
    routing->rows = ARENA_ARRAY(arena, int32_t, routing_slots(routing));
    for (size_t token = 0, slot = 0; token < routing->tokens; token++) {
        size_t kept_before = routing->kept;
        for (; slot < (token + 1) * routing->top_k; slot++) {
            size_t row = next_row[routing->ids[slot]]++;
            routing->rows[slot] = row < routing->capacity ? (int32_t)row : NO_ROW;
            routing->kept += row < routing->capacity;
        }
        routing->tokens_kept += routing->kept > kept_before;
    }
}

const char *routing_text(struct arena *arena, const struct routing *routing) {
    return arena_printf(
        arena,
        "shard %zu/%zu: %zu rows kept, %zu dropped, %zu of padding; %zu of its %zu experts are empty, and "
        "the fullest has %zu",
        routing->shard, routing->shards, routing->kept, routing->owned - routing->kept,
        routing->capacity - routing->kept, routing->empty_experts, routing_local_experts(routing),
        routing->most_on_one);
}
