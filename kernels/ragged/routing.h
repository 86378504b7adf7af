/* Which expert each slot goes to, and where that puts it in one shard's buffer. Slot i is token i / top_k's.
 */
#ifndef KERNLAP_RAGGED_ROUTING_H
#define KERNLAP_RAGGED_ROUTING_H

#include "base/arena.h"
#include "ragged/call.h"

/* Skewed gives expert e a share of about 1 / (e + 1), gaps leaves the even experts empty, and collapsed sends
 * every token to the first K. */
enum spread { SPREAD_UNIFORM, SPREAD_SKEWED, SPREAD_GAPS, SPREAD_COLLAPSED, SPREAD_COUNT };
extern const char *const spread_names[SPREAD_COUNT + 1]; /* ended by NULL */

struct routing {
    size_t tokens, hidden, experts, top_k;
    size_t shard, shards;
    size_t capacity; /* the buffer's rows */
    int32_t *ids;    /* [slots] */

    /* Set by routing_sort. */
    int32_t *rows;                     /* [slots]; NO_ROW for one that is another shard's, or dropped */
    size_t owned, kept;                /* slots of this shard's experts, and those of them that fit */
    size_t tokens_kept;                /* that have at least one row */
    size_t empty_experts, most_on_one; /* among this shard's */
};

static inline size_t routing_slots(const struct routing *routing) {
    return routing->tokens * routing->top_k;
}

static inline size_t routing_local_experts(const struct routing *routing) {
    return routing->experts / routing->shards;
}

/* Call these in this order. They read "T512_H256_E8_K2" and "1/4". The capacity is the whole of the slots
 * until it is limited to a fraction of the balanced load. */
int routing_parse_shape(struct routing *routing, const char *label, struct error *err);
int routing_parse_shard(struct routing *routing, const char *text, struct error *err);
int routing_limit(struct routing *routing, double fraction, struct error *err);

int spread_parse(enum spread *spread, const char *name, const struct routing *routing, struct error *err);

/* Each sets `ids`. A drawn token's experts are distinct. */
void routing_draw(struct arena *arena, struct routing *routing, enum spread spread, uint64_t seed);
int routing_load(struct arena *arena, struct routing *routing, const char *folder, struct error *err);

void routing_sort(struct arena *arena, struct routing *routing);

/* One line on how full the buffer is. */
const char *routing_text(struct arena *arena, const struct routing *routing);

#endif
