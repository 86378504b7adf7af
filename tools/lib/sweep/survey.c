#include "sweep/survey.h"

#include "base/map.h"

static const struct cell *first_of_kind(const struct sweep *sweep, const struct cell *cell) {
    for (const struct cell *other = sweep->cells.items; other < cell; other++)
        if (other->measured_traces && text_equal(other->unit.suite, cell->unit.suite) &&
            text_equal(other->unit.platform, cell->unit.platform) &&
            text_equal(other->unit.variant, cell->unit.variant))
            return other;
    return NULL;
}

static const struct cell *counterpart(const struct sweep *sweep, const struct cell *cell,
                                      const struct sweep *others) {
    if (sweep->cells.count == 1 && others->cells.count == 1)
        return others->cells.items;
    EACH (other, &others->cells)
        if (text_equal(other->label, cell->label))
            return other;
    return NULL;
}

struct matmuls survey_top(const struct survey *survey, const struct matmuls *ranked) {
    struct matmuls top = *ranked;
    top.count = top.count < survey->top ? top.count : survey->top;
    return top;
}

static void choose_shown(struct arena *arena, struct survey *survey) {
    struct matmuls candidates = {0};
    EACH (contrast, &survey->contrasts) {
        const struct cell *sides[] = {contrast->cell, survey->base ? contrast->reference : NULL};
        for (size_t i = 0; i < COUNT_OF(sides) && sides[i]; i++) {
            struct matmuls top = survey_top(survey, &sides[i]->matmuls);
            EACH (matmul, &top)
                LIST_PUSH(arena, &candidates, *matmul);
        }
    }
    matmuls_rank(&candidates, survey->ranking);
    struct map seen = {.arena = arena};
    EACH (matmul, &candidates)
        if (map_add(&seen, matmul->label, matmul))
            LIST_PUSH(arena, &survey->shown, *matmul);
}

static void add_cells_only_in_base(struct arena *arena, struct survey *survey) {
    EACH (cell, &survey->base->cells) {
        if (counterpart(survey->base, cell, survey->head))
            continue;
        struct cell *absent = ARENA_NEW(arena, struct cell);
        *absent = (struct cell){.label = cell->label,
                                .unit = cell->unit,
                                .verdict = {STATUS_SKIPPED, "only the base has this cell"}};
        LIST_PUSH(arena, &survey->contrasts, (struct contrast){.cell = absent, .reference = cell});
    }
}

static struct contrast contrast_of(struct arena *arena, const struct survey *survey,
                                   const struct cell *cell) {
    if (!survey->base)
        return (struct contrast){.cell = cell, .reference = first_of_kind(survey->head, cell)};
    struct contrast contrast = {.cell = cell, .reference = counterpart(survey->head, cell, survey->base)};
    if (contrast.reference)
        contrast.kernel_changes = kernel_changes_of_cells(arena, contrast.reference, cell);
    if (contrast.kernel_changes.count > survey->top)
        contrast.kernel_changes.count = survey->top;
    return contrast;
}

struct survey survey_of(struct arena *arena, const struct sweep *head, const struct sweep *base, size_t top,
                        enum ranking ranking) {
    struct survey survey = {.head = head, .base = base, .top = top, .ranking = ranking};
    EACH (cell, &head->cells)
        LIST_PUSH(arena, &survey.contrasts, contrast_of(arena, &survey, cell));
    if (base)
        add_cells_only_in_base(arena, &survey);
    choose_shown(arena, &survey);
    return survey;
}

bool survey_has_cells(const struct survey *survey) {
    return survey->base || survey->contrasts.count > 1;
}

struct number contrast_change(const struct contrast *contrast, const char *label) {
    const struct matmul *now = cell_matmul(contrast->cell, label);
    const struct matmul *before = contrast->reference ? cell_matmul(contrast->reference, label) : NULL;
    if (!now || !before || before->calls.us[Q_MEDIAN] <= 0)
        return (struct number){0};
    return (struct number){now->calls.us[Q_MEDIAN] / before->calls.us[Q_MEDIAN] - 1, true};
}

struct strings survey_problems(struct arena *arena, const struct survey *survey) {
    struct strings problems = {0};
    bool all_skipped = true;
    EACH (cell, &survey->head->cells)
        all_skipped &= cell->verdict.status == STATUS_SKIPPED;
    EACH (cell, &survey->head->cells)
        if (all_skipped || !status_is_fine(cell->verdict.status))
            LIST_PUSH(arena, &problems,
                      arena_printf(arena, "%s: %s: %s", cell->label, status_names[cell->verdict.status],
                                   cell->verdict.reason ? cell->verdict.reason : "no reason is recorded"));
    return problems;
}
