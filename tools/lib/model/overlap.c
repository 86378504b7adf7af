#include "model/overlap.h"

#include "base/map.h"

static const char *note_rows(struct arena *arena, struct map *writers, const struct outcome *outcome) {
    EACH (row, &outcome->attempt.rows) {
        const char *key = row_series_key(writers->arena, row);
        map_add(writers, key, outcome);
        const struct outcome *first = map_get(writers, key);
        if (first != outcome)
            return arena_printf(arena,
                                "%s and %s both wrote the row %s, so their values share a series; let each "
                                "variant run only its own benchmarks, or make the difference an axis",
                                unit_label(arena, &first->unit), unit_label(arena, &outcome->unit),
                                label_with_params(arena, row->name, &row->params));
    }
    return NULL;
}

const char *overlap_warning(struct arena *arena, const struct outcomes *outcomes) {
    struct arena scratch = {0};
    struct map writers = {.arena = &scratch};
    const char *warning = NULL;
    EACH (outcome, outcomes)
        if (!warning && outcome->unit.matching != MATCH_EXACT)
            warning = note_rows(arena, &writers, outcome);
    arena_free(&scratch);
    return warning;
}
