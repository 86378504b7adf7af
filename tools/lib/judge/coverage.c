#include "judge/coverage.h"

struct coverage coverage_of(struct arena *arena, const struct record *record) {
    struct coverage coverage = {.complete = true};
    EACH (outcome, &record->outcomes) {
        bool rows_fine = true;
        EACH (name, &outcome->unit.rows) {
            struct row row = outcome_expected_row(arena, outcome, *name);
            LIST_PUSH(arena, &coverage.rows,
                      (struct expected_row){row, outcome->unit.variant, outcome->shard});
            coverage.counts[row.status]++;
            rows_fine &= status_is_fine(row.status);
        }
        if (rows_fine && !status_is_fine(outcome->result.status))
            LIST_PUSH(arena, &coverage.unwell_units, outcome);
        coverage.complete &= rows_fine && status_is_fine(outcome->result.status);
    }
    return coverage;
}
