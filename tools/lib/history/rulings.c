#include "history/rulings.h"

#include <math.h>

#include "base/hash.h"
#include "judge/cost.h"

/* A search that has not ended by then would take every night's time. */
enum { MOST_NIGHTS = 5 };

/* An incident within its threshold counts as ended, so one that pairs confirmed is kept just beyond it. */
#define LEAST_SIZE_IN_THRESHOLDS 1.01

struct court {
    struct arena *arena;
    struct run_mark head;
    const struct machines *machines;
    struct ledger rulings;
};

static double cost_in(const struct incident *incident, struct number value) {
    return cost_of(value.value, incident->series.better);
}

static struct number value_in(const struct incident *incident, double cost) {
    return (struct number){cost_to_value(cost, incident->series.better), true};
}

static void add(struct court *court, struct incident incident) {
    struct evidence *evidence = &incident.evidence;
    evidence->unfinished = evidence->unfinished && evidence->nights < MOST_NIGHTS;
    if (!evidence->unfinished)
        EACH (step, &evidence->steps)
            step->samples = (struct pair_samples){0};
    incident.updated = court->head;
    LIST_PUSH(court->arena, &court->rulings.incidents, incident);
}

static void add_shift(struct court *court, struct incident shift) {
    shift.kind = INCIDENT_SHIFT;
    shift.told = (struct run_mark){0};
    shift.confirmed = court->head;
    shift.reason = machines_change(court->machines, shift.series.platform, &shift.last_good, &court->head);
    add(court, shift);
}

/* The slowdown is as large as the pairs say. If the old commit is slower today as well, the rest of the rise
 * is a shift. */
static void add_conviction(struct court *court, const struct suspect *suspect) {
    struct incident slowdown = suspect->incident;
    const struct evidence *evidence = &slowdown.evidence;
    const double least = tolerance_of(suspect->threshold, 0, slowdown.series.better).worse;
    const double before = cost_in(&slowdown, slowdown.before), seen = cost_in(&slowdown, slowdown.after);
    const double paired = evidence->paired.change.known
                              ? cost_of(1 + evidence->paired.change.value, slowdown.series.better)
                              : seen - before;
    const double after = before + fmax(paired, LEAST_SIZE_IN_THRESHOLDS * least);
    slowdown.after = value_in(&slowdown, after);
    slowdown.recovery =
        value_in(&slowdown, fmin(cost_in(&slowdown, slowdown.recovery), (before + after) / 2));
    add(court, slowdown);
    if (evidence->doubt || seen - after <= least || !evidence->good_today.known ||
        cost_in(&slowdown, evidence->good_today) - before <= least)
        return;
    struct incident shift = slowdown;
    shift.id = hash_text(court->arena, hash_add(hash_add(HASH_START, slowdown.id), "shift"));
    shift.before = slowdown.after;
    shift.after = value_in(&shift, seen);
    shift.recovery = value_in(&shift, (after + seen) / 2);
    shift.evidence = (struct evidence){0};
    add_shift(court, shift);
}

struct ledger rulings_of(struct arena *arena, const struct suspects *answered, const struct run_info *head,
                         const struct machines *machines) {
    struct court court = {arena, run_mark_of(head), .machines = machines};
    EACH (suspect, answered) {
        const struct evidence *evidence = &suspect->incident.evidence;
        const bool is_slowdown = suspect->incident.kind == INCIDENT_SLOWDOWN;
        if (is_slowdown && evidence->ruling == RULING_CONFIRMED)
            add_conviction(&court, suspect);
        else if (suspect->suspicion == SUSPICION_NOMINEE)
            continue;
        else if (is_slowdown && evidence->ruling == RULING_ACQUITTED && !evidence->doubt)
            add_shift(&court, suspect->incident);
        else
            add(&court, suspect->incident);
    }
    return court.rulings;
}

void rulings_explain_nominees(struct judgement *judgement, const struct suspects *answered) {
    struct arena *arena = judgement->arena;
    struct map unconvicted = {.arena = arena};
    EACH (suspect, answered)
        if (suspect->suspicion == SUSPICION_NOMINEE && suspect->incident.evidence.ruling != RULING_CONFIRMED)
            map_add(&unconvicted, row_series_key(arena, &suspect->incident.series),
                    &suspect->incident.evidence);
    EACH (finding, judgement) {
        const struct evidence *evidence = finding->verdict == VERDICT_SUSPECT
                                              ? map_get(&unconvicted, row_series_key(arena, &finding->row))
                                              : NULL;
        if (evidence)
            finding_take_evidence(arena, finding, evidence);
    }
}
