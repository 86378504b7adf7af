#include "judge/finding.h"

#include <math.h>
#include <string.h>

const char *const finding_names[] = {"broken",       "slower",  "stale",  "suspect", "inconclusive",
                                     "incomparable", "removed", "waived", "faster",  "new",
                                     "skipped",      "same",    NULL};

double finding_loss(const struct finding *finding) {
    if (!finding->change.known)
        return finding->base.known && finding->kind == FOUND_SLOWER ? INFINITY : 0;
    return finding->row.better == BETTER_HIGHER ? -finding->change.value : finding->change.value;
}

void judgement_add_caveat(struct judgement *judgement, const char *note) {
    struct strings others = judgement->notes;
    judgement->notes = (struct strings){0};
    LIST_PUSH(judgement->arena, &judgement->notes, note);
    EACH (other, &others)
        LIST_PUSH(judgement->arena, &judgement->notes, *other);
    judgement->has_caveat = true;
}

void finding_set_uncompared(struct finding *finding, const char *reason) {
    finding->kind = FOUND_INCONCLUSIVE;
    finding->uncompared = true;
    finding->reason = reason;
}

const char *row_label(struct arena *arena, const struct row *row) {
    const char *label = label_with_params(arena, row->name, &row->params);
    const char *place = row->node ? row->node : row->platform;
    return place ? arena_printf(arena, "%s on %s", label, place) : label;
}

static int compare_names(const char *a, const char *b) {
    return strverscmp(a ? a : "", b ? b : "");
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    int order = COMPARE(b->fails, a->fails);
    order = order ? order : COMPARE(a->kind, b->kind);
    if (!order && a->kind != FOUND_SAME)
        order = COMPARE(fabs(finding_loss(b)), fabs(finding_loss(a)));
    order = order ? order : compare_names(a->row.suite, b->row.suite);
    order = order ? order : compare_names(a->row.platform, b->row.platform);
    order = order ? order : compare_names(a->row.node, b->row.node);
    order = order ? order : compare_names(a->row.name, b->row.name);
    order = order ? order : pairs_compare(&a->row.params, &b->row.params);
    return order ? order : compare_names(a->row.metric, b->row.metric);
}

static bool fails(const struct finding *finding, bool strict) {
    switch (finding->kind) {
    case FOUND_BROKEN:
    case FOUND_STALE:
        return true;
    case FOUND_SLOWER:
        return strict || !finding->already_reported;
    case FOUND_INCONCLUSIVE:
    case FOUND_INCOMPARABLE:
        return strict || finding->uncompared;
    default:
        return false;
    }
}

/* A first night, or a base that is broken, is no fault of the head's. But a file of reference values that has
 * nothing in common with the head is the wrong file. */
static const char *why_empty(const struct judgement *judgement) {
    size_t measured = 0;
    EACH (finding, judgement)
        measured += finding->row.value.known;
    if (!measured)
        return "Nothing was compared: the head has no measurement.";
    bool needs_baseline = judgement->baseline != AGAINST_PAIRS && judgement->baseline != AGAINST_HISTORY;
    if (needs_baseline && measured == judgement->counts[FOUND_NEW])
        return "Nothing was compared: no series of the head has a baseline.";
    return NULL;
}

void judgement_conclude(struct judgement *judgement, bool strict) {
    const size_t *counts = judgement->counts;
    bool failed = false;
    EACH (finding, judgement) {
        judgement->counts[finding->kind]++;
        failed |= finding->fails = fails(finding, strict);
    }
    LIST_SORT(judgement, compare_findings);
    const char *empty = why_empty(judgement);
    if (empty)
        JUDGEMENT_ADD(judgement, notes, "%s", empty);
    else if (counts[FOUND_NEW])
        JUDGEMENT_ADD(judgement, notes, "%zu of %zu series %s no baseline, so no slowdown could show there.",
                      counts[FOUND_NEW], judgement->count, counts[FOUND_NEW] == 1 ? "has" : "have");
    bool undecided = counts[FOUND_INCONCLUSIVE] || counts[FOUND_INCOMPARABLE] ||
                     counts[FOUND_NEW] + counts[FOUND_SKIPPED] + counts[FOUND_REMOVED] == judgement->count;
    judgement->conclusion = failed || empty ? GATE_FAIL : undecided ? GATE_INCONCLUSIVE : GATE_PASS;
}
