#include "site/cells.h"

#include <string.h>

#include "base/clock.h"
#include "judge/history.h"

struct series_list {
    LIST_OF(struct series *);
};

struct gatherer {
    const struct survey *survey;
    struct cells cells;
    struct map series_by_place;
    struct map speakers, closers; /* the run that has the last word on a row, and on a place */
    struct map runners;           /* the newest run of each unit */
    struct row_keeper keeper;
};

static const char *family_of(struct arena *arena, const struct row *row) {
    int length = (int)(strlen(row->name) - (text_ends_with(row->name, "-bwd") ? strlen("-bwd") : 0));
    return arena_printf(arena, "%s\1%.*s\1%s", row->suite ? row->suite : "", length, row->name,
                        pairs_text(arena, &row->params));
}

static struct map series_by_place(struct arena *arena, const struct timeline *timeline) {
    struct map places = {.arena = arena};
    EACH (series, timeline) {
        const char *place = place_key(arena, &(*series)->name);
        struct series_list *list = map_get(&places, place);
        if (!list)
            map_add(&places, place, list = ARENA_NEW(arena, struct series_list));
        LIST_PUSH(arena, list, *series);
    }
    return places;
}

/* The judge walks every series that it is given, and each place may have a run of its own to be judged. */
static struct timeline history_of(struct arena *scratch, const struct gatherer *gatherer,
                                  const struct sheet *sheet) {
    struct timeline history = {.arena = scratch};
    struct map seen = {.arena = scratch};
    EACH (group, sheet) {
        const char *place = place_key(scratch, (*group)->gravest);
        const struct series_list *list = map_get(&gatherer->series_by_place, place);
        if (list && map_add(&seen, place, list))
            EACH (series, list)
                LIST_PUSH(scratch, &history, *series);
    }
    return history;
}

static bool claim(struct map *claims, const char *key, const struct record *record, bool may_take) {
    const struct record *owner = map_get(claims, key);
    if (!owner && may_take)
        map_add(claims, arena_copy(claims->arena, key), record);
    return !owner || owner == record;
}

/* A unit that fails is named after its variant, and the rows of its rerun need not be. */
static bool was_rerun(struct gatherer *gatherer, const struct record *record, const struct finding *finding,
                      struct arena *scratch) {
    if (!finding->outcome)
        return false;
    struct row unit = outcome_place(finding->outcome);
    return !claim(&gatherer->runners, row_key(scratch, &unit), record, true);
}

/* A newer run's word on a row stands, and a whole run has the last word on its suite and platform. Returns
 * whether no newer run has taken a place from this one. */
static bool keep_findings(struct gatherer *gatherer, const struct record *record,
                          const struct judgement *judgement) {
    struct arena *arena = gatherer->survey->arena;
    bool current = true;
    EACH (finding, judgement) {
        bool open = claim(&gatherer->closers, place_key(judgement->arena, &finding->row), record,
                          !record->run.partial);
        current &= open;
        if (was_rerun(gatherer, record, finding, judgement->arena) && finding->kind == FOUND_BROKEN)
            continue;
        if (!open || !claim(&gatherer->speakers, row_key(judgement->arena, &finding->row), record, true))
            continue;
        struct cell cell = {.finding = *finding,
                            .source = (size_t)(record - gatherer->survey->latest.items),
                            .family = family_of(arena, &finding->row)};
        cell.finding.row = row_keep(arena, &gatherer->keeper, &finding->row);
        cell.finding.reason = arena_copy(arena, finding->reason ? finding->reason : finding->row.reason);
        LIST_PUSH(arena, &gatherer->cells, cell);
    }
    return current;
}

static void keep_notes(struct gatherer *gatherer, const struct record *record, const struct strings *notes) {
    struct arena *arena = gatherer->survey->arena;
    EACH (note, notes)
        LIST_PUSH(arena, &gatherer->cells.notes, arena_printf(arena, "Run %s: %s", record->run.id, *note));
}

static int compare_cells(const void *left, const void *right) {
    const struct cell *a = left, *b = right;
    int order = COMPARE(a->worst, b->worst);
    order = order ? order : strverscmp(a->family, b->family);
    order = order ? order : strcmp(a->finding.row.name, b->finding.row.name);
    order = order ? order : text_compare(a->finding.row.platform, b->finding.row.platform);
    order = order ? order : text_compare(a->finding.row.node, b->finding.row.node);
    order = order ? order : COMPARE(a->finding.kind, b->finding.kind);
    return order ? order : text_compare(a->finding.row.metric, b->finding.row.metric);
}

static void put_worst_first(struct arena *arena, struct cells *cells) {
    struct map worst = {.arena = arena};
    for (enum finding_kind kind = FOUND_BROKEN; kind <= FOUND_REMOVED; kind++)
        EACH (cell, cells)
            if (cell->finding.kind == kind)
                map_add(&worst, cell->family, &cell->finding);
    EACH (cell, cells) {
        const struct finding *finding = map_get(&worst, cell->family);
        cell->worst = finding ? finding->kind : FOUND_SAME;
    }
    LIST_SORT(cells, compare_cells);
}

struct cells cells_judge(const struct survey *survey, const struct policy *policy,
                         const struct waivers *waivers) {
    struct gatherer gatherer = {.survey = survey,
                                .series_by_place = series_by_place(survey->arena, &survey->timeline),
                                .speakers.arena = survey->arena,
                                .closers.arena = survey->arena,
                                .runners.arena = survey->arena};
    EACH (record, &survey->latest) {
        struct arena scratch = {0};
        struct judgement judgement = {.arena = &scratch};
        struct sheet sheet = sheet_of(&scratch, record);
        struct timeline history = history_of(&scratch, &gatherer, &sheet);
        judge_history(&judgement, &sheet, &history, policy);
        waivers_apply(&judgement, waivers, date_now());
        if (keep_findings(&gatherer, record, &judgement)) {
            keep_notes(&gatherer, record, &judgement.notes);
            keep_notes(&gatherer, record, &judgement.review);
        }
        arena_free(&scratch);
    }
    put_worst_first(survey->arena, &gatherer.cells);
    return gatherer.cells;
}
