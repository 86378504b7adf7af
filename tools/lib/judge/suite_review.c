#include "judge/suite_review.h"

#include "base/map.h"
#include "judge/cost.h"

static void add_removed_unit(struct judgement *judgement, const struct unit_key *unit) {
    EACH (name, &unit->rows)
        LIST_PUSH(judgement->arena, judgement,
                  (struct finding){.row = {.suite = unit->suite,
                                           .platform = unit->platform,
                                           .name = *name,
                                           .params = unit->params},
                                   .kind = FOUND_REMOVED,
                                   .reason = "the head's suite does not have it, or no longer selects it"});
}

static const char *percent_or_default(struct arena *arena, struct number threshold) {
    return threshold.known ? arena_printf(arena, "%g%%", 100 * threshold.value) : "the default";
}

static void review_unit(struct judgement *judgement, const struct unit *old, const struct unit *unit) {
    struct arena *arena = judgement->arena;
    const char *label = arena_printf(arena, "%s on %s", unit_label(arena, &unit->key), unit->key.platform);
    const struct number before = old->key.threshold, after = unit->key.threshold;
    if (!text_equal(old->key.revision, unit->key.revision))
        JUDGEMENT_ADD(judgement, review, "%s has a new revision, so it was not compared.", label);
    if (unit->skip && !old->skip)
        JUDGEMENT_ADD(judgement, review, "%s is now skipped: %s", label, unit->skip);
    if (before.known != after.known || before.value != after.value)
        JUDGEMENT_ADD(judgement, review, "The threshold of %s goes from %s to %s, once this is merged.",
                      label, percent_or_default(arena, before), percent_or_default(arena, after));
}

void review_suites(struct judgement *judgement, const struct plan *plan) {
    struct map planned = {.arena = judgement->arena};
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units)
            map_add(&planned, unit->key.id, unit);
    EACH (old, &plan->paired.base_units) {
        const struct unit *unit = map_get(&planned, old->key.id);
        if (unit)
            review_unit(judgement, old, unit);
        else if (!old->skip)
            add_removed_unit(judgement, &old->key);
    }
}
