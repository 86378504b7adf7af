#include "site/overview_cells.h"

#include <string.h>

#include "base/clock.h"
#include "history/judge_history.h"
#include "site/overview_incidents.h"

struct cell_gatherer {
    const struct site_data *data;
    struct overview_cells cells;
    struct map series_by_place;
    struct map speakers, closers; /* the run that has the last word on a row, and on a place */
    struct map runners;           /* the newest run of each unit */
    struct row_keeper keeper;
    struct incident_updates incidents;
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
static struct timeline history_of(struct arena *scratch, const struct cell_gatherer *gatherer,
                                  const struct run_index *index) {
    struct timeline history = {.arena = scratch};
    struct map seen = {.arena = scratch};
    EACH (group, index) {
        const char *place = place_key(scratch, (*group)->worst);
        const struct series_list *list = map_get(&gatherer->series_by_place, place);
        if (list && map_add(&seen, place, list))
            EACH (series, list)
                LIST_PUSH(scratch, &history, (struct series *)*series);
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
static bool was_rerun(struct cell_gatherer *gatherer, const struct record *record,
                      const struct finding *finding, struct arena *scratch) {
    if (!finding->outcome)
        return false;
    struct row unit = outcome_place(finding->outcome);
    return !claim(&gatherer->runners, row_key(scratch, &unit), record, true);
}

/* A newer run's word on a row stands, and a whole run has the last word on its suite and platform. Returns
 * whether no newer run has taken a place from this one. */
static bool keep_findings(struct cell_gatherer *gatherer, const struct record *record,
                          const struct judgement *judgement) {
    struct arena *arena = gatherer->data->arena;
    bool current = true;
    EACH (finding, judgement) {
        if (ledger_has_retired(&gatherer->data->ledger, finding->row.suite, finding->row.platform,
                               record->run.date))
            continue;
        bool open = claim(&gatherer->closers, place_key(judgement->arena, &finding->row), record,
                          !record->run.partial);
        current &= open;
        if (was_rerun(gatherer, record, finding, judgement->arena) && finding->verdict == VERDICT_BROKEN)
            continue;
        if (!open || !claim(&gatherer->speakers, row_key(judgement->arena, &finding->row), record, true))
            continue;
        struct overview_cell cell = {.finding = *finding,
                                     .source = (size_t)(record - gatherer->data->latest.items),
                                     .family = family_of(arena, &finding->row)};
        cell.finding.row = row_keep(arena, &gatherer->keeper, &finding->row);
        cell.finding.reason = arena_copy(arena, finding->reason ? finding->reason : finding->row.reason);
        cell.finding.incident = arena_copy(arena, finding->incident);
        LIST_PUSH(arena, &gatherer->cells, cell);
    }
    return current;
}

/* The cells from `first` on are those of the run that was just judged. */
static void keep_incidents(struct cell_gatherer *gatherer, size_t first, const struct incidents *changes,
                           struct arena *scratch) {
    const size_t count = gatherer->cells.count - first;
    struct finding **findings = ARENA_ARRAY(scratch, struct finding *, count);
    for (size_t i = 0; i < count; i++)
        findings[i] = &gatherer->cells.items[first + i].finding;
    incident_updates_add(&gatherer->incidents, findings, count, changes);
}

static void keep_notes(struct cell_gatherer *gatherer, const struct record *record,
                       const struct strings *notes) {
    struct arena *arena = gatherer->data->arena;
    EACH (note, notes)
        LIST_PUSH(arena, &gatherer->cells.notes, arena_printf(arena, "Run %s: %s", record->run.id, *note));
}

static int compare_cells(const void *left, const void *right) {
    const struct overview_cell *a = left, *b = right;
    int order = COMPARE(a->worst, b->worst);
    order = order ? order : strverscmp(a->family, b->family);
    order = order ? order : strcmp(a->finding.row.name, b->finding.row.name);
    order = order ? order : text_compare(a->finding.row.platform, b->finding.row.platform);
    order = order ? order : text_compare(a->finding.row.node, b->finding.row.node);
    order = order ? order : COMPARE(a->finding.verdict, b->finding.verdict);
    return order ? order : text_compare(a->finding.row.metric, b->finding.row.metric);
}

static void put_worst_first(struct arena *arena, struct overview_cells *cells) {
    struct map worst = {.arena = arena};
    for (enum verdict kind = VERDICT_BROKEN; kind <= VERDICT_REMOVED; kind++)
        EACH (cell, cells)
            if (cell->finding.verdict == kind)
                map_add(&worst, cell->family, &cell->finding);
    EACH (cell, cells) {
        const struct finding *finding = map_get(&worst, cell->family);
        cell->worst = finding ? finding->verdict : VERDICT_SAME;
    }
    LIST_SORT(cells, compare_cells);
}

struct overview_cells cells_judge(const struct site_data *data, const struct policy *policy,
                                  const struct waivers *waivers) {
    struct cell_gatherer gatherer = {.data = data,
                                     .series_by_place = series_by_place(data->arena, &data->timeline),
                                     .speakers.arena = data->arena,
                                     .closers.arena = data->arena,
                                     .runners.arena = data->arena,
                                     .incidents = incident_updates_of(data)};
    EACH (record, &data->latest) {
        struct arena scratch = {0};
        struct judgement judgement = {.arena = &scratch};
        struct run_index index = run_index_of(&scratch, record);
        struct timeline history = history_of(&scratch, &gatherer, &index);
        const size_t first_cell = gatherer.cells.count;
        const struct history_news news = judge_history(
            &judgement, &index, &(struct history){&history, .ledger = &data->ledger}, policy, waivers);
        waivers_apply(&judgement, waivers, date_now());
        if (keep_findings(&gatherer, record, &judgement)) {
            keep_notes(&gatherer, record, &judgement.notes);
            keep_notes(&gatherer, record, &judgement.review);
        }
        keep_incidents(&gatherer, first_cell, &news.changes.incidents, &scratch);
        if (news.changes.incidents.count) /* which point into it */
            arena_take(data->arena, &scratch);
        arena_free(&scratch);
    }
    gatherer.cells.ledger = data->ledger;
    ledger_merge(data->arena, &gatherer.cells.ledger, &gatherer.incidents.changes);
    put_worst_first(data->arena, &gatherer.cells);
    return gatherer.cells;
}
