#include "flow/bisect.h"

#include "base/program.h"
#include "flow/inquiry.h"
#include "judge/pair_samples.h"

struct seeker {
    struct arena *arena;
    const struct bisection *bisection;
    struct suspects suspects;
    struct map tables; /* by unit, to the samples of its pairs */
};

/* A unit's broken rows share one suspect. */
static const char *suspect_id(struct arena *arena, const struct finding *finding) {
    return finding->verdict == VERDICT_BROKEN ? finding->outcome->unit.id
                                              : row_series_key(arena, &finding->row);
}

static struct suspect suspect_of(const struct seeker *seeker, const struct finding *finding) {
    const struct unit_key *unit = &finding->outcome->unit;
    return (struct suspect){.incident = {.id = suspect_id(seeker->arena, finding),
                                         .series = finding->row,
                                         .unit_id = unit->id,
                                         .evidence = {.range = seeker->bisection->range, .unfinished = true}},
                            .suspicion = SUSPICION_KNOWN,
                            .threshold = threshold_for(seeker->bisection->policy, unit, finding->row.metric),
                            .node = finding->outcome->node};
}

/* The good commit's suite may have the unit under a former name. */
static const struct unit_key *base_key(const struct plan *plan, const struct unit_key *head) {
    EACH (unit, &plan->paired.base_units)
        if (text_equal(unit->key.id, head->id))
            return &unit->key;
    return head;
}

/* The pairs that showed the slowdown also tell the search how large it is, and how noisy. */
static void add_slowdown(struct seeker *seeker, const struct finding *finding) {
    struct arena *arena = seeker->arena;
    const struct outcome *outcome = finding->outcome;
    map_add(&seeker->tables, outcome->unit.id, ARENA_NEW(arena, struct sample_table));
    struct sample_table *table = map_get(&seeker->tables, outcome->unit.id);
    samples_update(arena, table, &outcome->pairing, base_key(&seeker->bisection->run->plan, &outcome->unit),
                   &outcome->unit);
    const struct series_pairs *pairs = map_get(&table->by_series, series_in_unit(arena, &finding->row));
    struct suspect suspect = suspect_of(seeker, finding);
    struct evidence *evidence = &suspect.incident.evidence;
    if (pairs) {
        evidence->ruling = RULING_CONFIRMED;
        evidence->paired =
            (struct paired_change){finding->change, finding->low, finding->high, finding->pairs};
        LIST_PUSH(arena, &evidence->steps,
                  (struct search_step){evidence->range.good,
                                       evidence->range.bad,
                                       true,
                                       evidence->paired,
                                       {pairs->items, pairs->count, pairs->count}});
    }
    LIST_PUSH(arena, &seeker->suspects, suspect);
}

static void add_break(struct seeker *seeker, const struct finding *finding) {
    struct suspect suspect = suspect_of(seeker, finding);
    suspect.incident.kind = INCIDENT_BROKEN;
    if (suspect_take_break(&suspect, finding))
        LIST_PUSH(seeker->arena, &seeker->suspects, suspect);
}

static bool needs_culprit(const struct finding *finding) {
    return finding->outcome && (finding->verdict == VERDICT_SLOWER || finding->verdict == VERDICT_BROKEN);
}

void bisect_findings(struct judgement *judgement, const struct bisection *bisection,
                     struct signals *signals) {
    struct arena *arena = judgement->arena;
    struct seeker seeker = {arena, bisection, .tables.arena = arena};
    struct map taken = {.arena = arena}, answers = {.arena = arena};
    EACH (finding, judgement)
        if (needs_culprit(finding) && map_add(&taken, suspect_id(arena, finding), finding))
            (finding->verdict == VERDICT_BROKEN ? add_break : add_slowdown)(&seeker, finding);
    if (!seeker.suspects.count) {
        JUDGEMENT_ADD(judgement, notes,
                      "Nothing was shown to be slower at commit %.10s, so no commit is named.",
                      bisection->range.bad);
        return;
    }
    struct inquiry inquiry = inquiry_of(arena, &bisection->run->plan, seeker.suspects,
                                        (struct inquiry_terms){bisection->seconds, true});
    inquiry.command = bisection->command;
    inquiry.carry = bisection->carry;
    inquiry_take_answers(judgement, &inquiry,
                         local_run_inquire(arena, bisection->run, &inquiry, bisection->project, signals));
    EACH (suspect, &inquiry.suspects)
        map_add(&answers, suspect->incident.id, &suspect->incident.evidence);
    EACH (finding, judgement) {
        const struct evidence *evidence =
            needs_culprit(finding) ? map_get(&answers, suspect_id(arena, finding)) : NULL;
        if (evidence)
            finding_take_evidence(arena, finding, evidence);
    }
}
