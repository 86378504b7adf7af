#include "judge/policy.h"

#include "judge/cost.h"

double threshold_for(const struct policy *policy, const struct unit_key *unit, const char *metric) {
    const struct gated_metric *named = unit_gated_metric(unit, metric);
    if (named && named->threshold.known)
        return named->threshold.value;
    if (unit && unit->threshold.known)
        return unit->threshold.value;
    return policy->threshold.known ? policy->threshold.value : DEFAULT_THRESHOLD;
}

bool policy_gates(const struct policy *policy, const struct unit_key *unit, const char *metric, bool leads) {
    const bool any_is_named = policy->metrics.count || (unit && unit->metrics.count);
    if (!any_is_named)
        return leads;
    return strings_contain(&policy->metrics, metric) || unit_gated_metric(unit, metric);
}

const struct unit_key *policy_terms(const struct policy *policy, const struct unit_key *unit) {
    const struct unit *old = unit ? map_get(&policy->base_units, unit->id) : NULL;
    return old ? &old->key : unit;
}

const struct unit_key *policy_metric_terms(const struct policy *policy, const struct unit_key *unit,
                                           const char *metric, bool leads) {
    const struct unit_key *of_base = policy_terms(policy, unit);
    return policy_gates(policy, of_base, metric, leads) ? of_base : unit;
}
