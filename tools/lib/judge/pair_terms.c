#include "judge/pair_terms.h"

/* Half of the 1% that is promised. The other half allows for noise that is not normal. */
#define FALSE_ALARMS_PER_RUN 0.005

const struct paired_gate *paired_gate_of(struct arena *arena, const struct plan *plan,
                                         const struct policy *asked) {
    struct paired_gate *gate = ARENA_NEW(arena, struct paired_gate);
    *gate = (struct paired_gate){.plan = plan, .policy = *asked};
    struct policy *policy = &gate->policy;
    if (!policy->threshold.known)
        policy->threshold = plan->paired.threshold;
    if (!policy->metrics.count)
        policy->metrics = plan->paired.metrics;
    policy->base_units = (struct map){.arena = arena};
    EACH (unit, &plan->paired.base_units)
        map_add(&policy->base_units, unit->key.id, unit);
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units)
            gate->unit_count += !unit->skip;
    return gate;
}

struct terms paired_terms(const struct paired_gate *gate, const struct unit *unit) {
    const struct unit *old =
        gate->plan->paired.has_base ? map_get(&gate->policy.base_units, unit->key.id) : unit;
    const bool comparable = old && !old->skip && text_equal(old->key.revision, unit->key.revision);
    return (struct terms){gate, unit, comparable ? old : NULL, old};
}

size_t terms_planned_pairs(const struct terms *terms) {
    return (size_t)unit_processes(terms->head) / SIDE_COUNT;
}

/* Whether the series could fail the gate, and so is worth more pairs. */
static bool is_at_stake(const struct terms *terms, const struct series_pairs *series) {
    const struct policy *policy = &terms->gate->policy;
    const struct row *line = series->lines.items[0].head;
    const struct unit_key *unit = policy_metric_terms(policy, &terms->head->key, line->metric, series->leads);
    return line->better && policy_gates(policy, unit, line->metric, series->leads) &&
           !unit_has_competitor(policy_terms(policy, &terms->head->key), &line->params);
}

double terms_false_alarm(const struct terms *terms, const struct sample_table *table) {
    size_t series_count = 0;
    EACH (series, table)
        series_count += is_at_stake(terms, *series);
    const size_t shares = terms->gate->unit_count * series_count;
    return FALSE_ALARMS_PER_RUN / (double)(shares ? shares : 1);
}

struct pair_rules terms_rules(const struct terms *terms, const struct series_pairs *series,
                              double false_alarm) {
    const struct policy *policy = &terms->gate->policy;
    const struct row *line = series->lines.items[0].head;
    const struct unit_key *unit = policy_metric_terms(policy, &terms->head->key, line->metric, series->leads);
    const double threshold = threshold_for(policy, unit, line->metric);
    struct pair_rules rules = pair_rules_of(tolerance_of(threshold, threshold, line->better), false_alarm);
    rules.most_pairs = (size_t)terms->gate->plan->paired.pairs;
    rules.builds = paired_plan_builds(&terms->gate->plan->paired);
    return rules;
}

bool pairing_base_is_broken(const struct pairing *pairing) {
    if (!pairing->count)
        return false;
    const struct attempt_pair *last = &pairing->items[pairing->count - 1];
    return last->base.ending == STATUS_TIMEOUT ||
           (pairing->count > 1 && !attempt_good_rows(&last->base) && !attempt_good_rows(&last[-1].base));
}

int terms_next_build(const struct terms *terms, const struct pairing *pairing,
                     const struct sample_table *table, bool has_spare_time) {
    if (!terms->base || pairing_base_is_broken(pairing))
        return 0;
    const struct paired_plan *paired = &terms->gate->plan->paired;
    const struct build_tally latest = pairing_latest_build(pairing);
    const bool is_over =
        latest.pairs >= (has_spare_time ? (size_t)paired->pairs : terms_planned_pairs(terms));
    if (!is_over && (latest.pairs < LEAST_PAIRS || latest.pairs % 2))
        return latest.build;

    const double false_alarm = terms_false_alarm(terms, table);
    bool needs_another_build = false;
    EACH (series, table) {
        if (!is_at_stake(terms, *series))
            continue;
        struct pair_rules rules = terms_rules(terms, *series, false_alarm);
        rules.most_pairs = is_over ? 0 : rules.most_pairs;
        const struct pair_result result = series_pairs_test(*series, &rules);
        const bool missed_this_build = result.ruling == PAIRS_BUILD_AGAIN && result.build < latest.build;
        if (!is_over && (result.ruling == PAIRS_GO_ON || missed_this_build))
            return latest.build;
        needs_another_build |= result.ruling == PAIRS_BUILD_AGAIN;
    }
    return needs_another_build && latest.build < paired_plan_builds(paired) ? latest.build + 1 : 0;
}
