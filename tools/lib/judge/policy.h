/* Which series are gated, and by what threshold. */
#ifndef KERNLAP_JUDGE_POLICY_H
#define KERNLAP_JUDGE_POLICY_H

#include "base/map.h"
#include "model/plan.h"

struct policy {
    struct number threshold;  /* where the suite sets none */
    struct strings metrics;   /* beside the suite's; with neither, each row's first is gated */
    struct pairs same_device; /* beside what the suites say */
    bool needs_no_direction;  /* something other than the threshold will decide */
    struct map base_units;    /* of a pull request: the base's struct unit for each id */
};

/* In each of these, `unit` is NULL for an imported row. */

/* The change that matters for a series: the metric's in the suite, else the unit's, else the policy's, else
 * the default. */
double threshold_for(const struct policy *policy, const struct unit_key *unit, const char *metric);

/* Whether this metric is gated. `leads` says that it is or was its row's first. */
bool policy_gates(const struct policy *policy, const struct unit_key *unit, const char *metric, bool leads);

/* The unit as a pull request's base has it, so that the head cannot loosen its own gate; or else `unit`. */
const struct unit_key *policy_terms(const struct policy *policy, const struct unit_key *unit);

/* The same for one metric. One that only the head gates is gated on the head's terms. */
const struct unit_key *policy_metric_terms(const struct policy *policy, const struct unit_key *unit,
                                           const char *metric, bool leads);

#endif
