#include "judge/coverage.h"

struct coverage coverage_of(struct arena *arena, const struct record *record) {
    struct coverage coverage = {.complete = true};
    EACH (outcome, &record->outcomes) {
        bool rows_fine = true;
        const struct strings *names = &outcome->unit.rows;
        const struct answer *answers = attempt_answers(arena, &outcome->attempt, &outcome->unit);
        for (size_t i = 0; i < names->count; i++) {
            struct row row = outcome_expected_row(outcome, names->items[i], &answers[i]);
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
