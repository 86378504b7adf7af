#include "flow/inquiry.h"

#include <math.h>

#include "base/quantity.h"
#include "flow/culprit_notes.h"
#include "judge/pair_test.h"

#define DEFAULT_SECONDS HOUR

/* For a job's checkout, which has to fetch every commit. */
#define STARTING_SECONDS (30 * MINUTE)

static struct shard *shard_like(struct arena *arena, struct shards *shards, const struct shard *of_night,
                                double seconds) {
    EACH (shard, shards)
        if (text_equal(shard->platform, of_night->platform) && text_equal(shard->node, of_night->node))
            return shard;
    struct shard shard = *of_night;
    shard.id = arena_printf(arena, "inquire-%s", of_night->id);
    shard.units = (struct units){0};
    shard.estimate_seconds = shard.deadline_seconds = seconds;
    const double job_limit = shard.budget_seconds + shard.reserve_seconds;
    shard.timeout_minutes =
        (int)ceil(fmin(STARTING_SECONDS + seconds + shard.reserve_seconds, job_limit) / MINUTE - 1e-9);
    LIST_PUSH(arena, shards, shard);
    return &shards->items[shards->count - 1];
}

struct inquiry inquiry_of(struct arena *arena, const struct plan *plan, struct suspects suspects,
                          struct inquiry_terms terms) {
    struct inquiry inquiry = {*plan, suspects, terms};
    struct map wanted = {.arena = arena};
    EACH (suspect, &suspects) {
        /* The judge drops the name of a platform's only node. */
        EACH (shard, &plan->shards)
            if (!suspect->node && text_equal(shard->platform, suspect->incident.series.platform))
                suspect->node = shard->node;
        map_add(&wanted, unit_on_node(arena, suspect->incident.unit_id, suspect->node), suspect);
    }
    inquiry.plan.shards = (struct shards){0};
    inquiry.plan.paired = (struct paired_plan){.pairs = DEFAULT_MOST_PAIRS, .builds = DEFAULT_BUILDS};
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units) {
            if (!map_get(&wanted, unit_on_node(arena, unit->key.id, shard->node)))
                continue;
            struct shard *own =
                shard_like(arena, &inquiry.plan.shards, shard, fmin(terms.seconds, shard->budget_seconds));
            LIST_PUSH(arena, &own->units, *unit);
        }
    plan_seal(arena, &inquiry.plan);
    return inquiry;
}

int inquiry_open(struct judgement *judgement, struct inquiry *inquiry, struct comparison_request gate,
                 const struct inquiry_options *options, struct error *err) {
    struct inquiry night = {0};
    *inquiry = (struct inquiry){0};
    if (!options->no_confirm)
        gate.inquiry = (struct inquiry_terms){options->seconds > 0 ? options->seconds : DEFAULT_SECONDS,
                                              !options->no_bisect};
    gate.nominated = &night;
    if (comparison_judge(judgement, &gate, err))
        return -1;
    if (night.suspects.count)
        *inquiry = inquiry_of(judgement->arena, &night.plan, night.suspects, gate.inquiry);
    return 0;
}

void inquiry_take_answers(struct judgement *judgement, struct inquiry *inquiry, const char *folder) {
    struct strings warnings = {0};
    answers_load(judgement->arena, inquiry, folder, &warnings);
    culprits_add_notes(judgement->arena, inquiry, &warnings);
    EACH (warning, &warnings)
        JUDGEMENT_ADD(judgement, notes, "%s.", *warning);
}

int inquiry_close(struct judgement *judgement, struct inquiry *inquiry, const char *folder,
                  struct comparison_request gate, struct error *err) {
    inquiry_take_answers(judgement, inquiry, folder);
    gate.inquiry = inquiry->terms;
    gate.answered = inquiry;
    return comparison_judge(judgement, &gate, err);
}
