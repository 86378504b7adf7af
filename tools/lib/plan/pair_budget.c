#include "plan/pair_budget.h"

void budget_for_pairs(struct workload *workload, int pairs) {
    EACH (unit, &workload->units) {
        unit->processes = 2 * pairs;
        unit->estimate_seconds *= unit->processes;
    }
    EACH (fixture, &workload->fixtures)
        fixture->setup_estimate_seconds *= 2;
}
