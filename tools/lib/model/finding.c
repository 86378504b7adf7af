#include "model/finding.h"

#include <math.h>
#include <string.h>

const char *const verdict_names[] = {"broken",  "slower",       "behind",       "stale",   "suspect",
                                     "shifted", "inconclusive", "incomparable", "removed", "waived",
                                     "faster",  "new",          "skipped",      "same",    NULL};

const struct format judgement_format = {"kernlap-verdicts", 1};
const char *const conclusion_names[] = {"pass", "inconclusive", "fail", NULL};
static const char *const baseline_names[] = {"pairs", "file", "golden", "history", "fleet", NULL};

#define RECORD finding
static const struct field finding_fields[] = {
    FIELD("suite", TEXT, ALWAYS, row.suite),
    FIELD("platform", TEXT, ALWAYS, row.platform),
    FIELD("node", TEXT, OPTIONAL, row.node),
    FIELD("row", TEXT, ALWAYS, row.name),
    FIELD("params", PAIRS, ALWAYS, row.params),
    FIELD("metric", TEXT, ALWAYS, row.metric),
    FIELD_OF("verdict", CHOICE, ALWAYS, verdict, verdict_names),
    FIELD("fails", BOOL, ALWAYS, fails),
    FIELD("variant", TEXT, OPTIONAL, variant),
    FIELD("unit_id", TEXT, OPTIONAL, unit_id),
    FIELD("change", NUMBER, OPTIONAL, change),
    FIELD("low", NUMBER, OPTIONAL, low),
    FIELD("high", NUMBER, OPTIONAL, high),
    FIELD("base", NUMBER, OPTIONAL, base),
    FIELD("head", NUMBER, OPTIONAL, row.value),
    FIELD("unit", TEXT, OPTIONAL, row.unit),
    FIELD_OF("better", CHOICE, OPTIONAL, row.better, direction_names),
    FIELD("pairs", COUNT, OPTIONAL, pairs),
    FIELD("since", TEXT, OPTIONAL, since),
    FIELD("incident", TEXT, OPTIONAL, incident),
    FIELD("commit_before", TEXT, OPTIONAL, before),
    FIELD("commit_after", TEXT, OPTIONAL, after),
    FIELD("confirmed", BOOL, OPTIONAL, confirmed),
    FIELD_OF("culprits", LIST, OPTIONAL, culprits, &culprit_schema),
    FIELD_OF("range_left", OBJECT, OPTIONAL, unsearched, &commit_range_schema),
    FIELD("reason", TEXT, OPTIONAL, reason),
};
const struct schema finding_schema = SCHEMA(finding_fields);
#undef RECORD

#define RECORD judgement
static const struct field judgement_fields[] = {
    FIELD_OF("verdict", CHOICE, ALWAYS, conclusion, conclusion_names),
    FIELD_OF("against", CHOICE, ALWAYS, baseline, baseline_names),
    FIELD("base_commit", TEXT, OPTIONAL, base_commit),
    FIELD("head_commit", TEXT, OPTIONAL, head_commit),
    FIELD("notes", STRINGS, OPTIONAL, notes),
    FIELD("review", STRINGS, OPTIONAL, review),
    FIELD_OF("series", LIST, ALWAYS, items, &finding_schema),
};
const struct schema judgement_schema = SCHEMA(judgement_fields);

double finding_loss(const struct finding *finding) {
    if (!finding->change.known)
        return finding->base.known && finding->verdict == VERDICT_SLOWER ? INFINITY : 0;
    return finding->row.better == BETTER_HIGHER ? -finding->change.value : finding->change.value;
}

void judgement_add_caveat(struct judgement *judgement, const char *note) {
    struct strings others = judgement->notes;
    judgement->notes = (struct strings){0};
    LIST_PUSH(judgement->arena, &judgement->notes, note);
    EACH (other, &others)
        LIST_PUSH(judgement->arena, &judgement->notes, *other);
    judgement->caveats++;
}

void finding_add_reason(struct arena *arena, struct finding *finding, const char *clause) {
    finding->reason = finding->reason ? arena_printf(arena, "%s; %s", finding->reason, clause) : clause;
}

void finding_take_evidence(struct arena *arena, struct finding *finding, const struct evidence *evidence) {
    const char *ruling = evidence_ruling_text(arena, evidence),
               *search = evidence_search_text(arena, evidence);
    finding->confirmed = evidence->ruling == RULING_CONFIRMED;
    finding->culprits = evidence->culprits;
    finding->unsearched = evidence->left;
    if (ruling)
        finding_add_reason(arena, finding, ruling);
    if (search)
        finding_add_reason(arena, finding, search);
}

void finding_set_uncompared(struct finding *finding, const char *reason) {
    finding->verdict = VERDICT_INCONCLUSIVE;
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

int row_compare_names(const struct row *a, const struct row *b) {
    int order = compare_names(a->suite, b->suite);
    order = order ? order : compare_names(a->platform, b->platform);
    order = order ? order : compare_names(a->node, b->node);
    order = order ? order : compare_names(a->name, b->name);
    order = order ? order : pairs_compare(&a->params, &b->params);
    return order ? order : compare_names(a->metric, b->metric);
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    int order = COMPARE(b->fails, a->fails);
    order = order ? order : COMPARE(a->verdict, b->verdict);
    if (!order && a->verdict != VERDICT_SAME)
        order = COMPARE(fabs(finding_loss(b)), fabs(finding_loss(a)));
    return order ? order : row_compare_names(&a->row, &b->row);
}

static bool fails(const struct finding *finding, bool strict) {
    switch (finding->verdict) {
    case VERDICT_BROKEN:
    case VERDICT_BEHIND:
    case VERDICT_STALE:
        return true;
    case VERDICT_SLOWER:
        return strict || !finding->already_reported || finding->waiver_lapsed;
    case VERDICT_SHIFTED:
        return strict;
    case VERDICT_INCONCLUSIVE:
    case VERDICT_INCOMPARABLE:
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
    if (needs_baseline && measured == judgement->counts[VERDICT_NEW])
        return "Nothing was compared: no series of the head has a baseline.";
    return NULL;
}

static void tell_of_disturbance(struct arena *arena, struct finding *finding, const struct gpu_notes *gpu) {
    if (gpu->disturbance)
        finding_add_reason(arena, finding,
                           arena_printf(arena, "the GPU was disturbed%s: %s",
                                        gpu->repeats ? ", also when it was measured again" : "",
                                        gpu->disturbance));
    else if (gpu->repeats)
        finding_add_reason(arena, finding,
                           arena_printf(arena, "measured again, as the GPU was disturbed: %s", gpu->repeats));
}

void judgement_conclude(struct judgement *judgement, bool strict) {
    const size_t *counts = judgement->counts;
    bool failed = false;
    memset(judgement->counts, 0, sizeof judgement->counts);
    EACH (finding, judgement) {
        if (finding->outcome) {
            finding->variant = finding->outcome->unit.variant;
            finding->unit_id = finding->outcome->unit.id;
            tell_of_disturbance(judgement->arena, finding, &finding->outcome->attempt.gpu);
        }
        judgement->counts[finding->verdict]++;
        failed |= finding->fails = fails(finding, strict);
    }
    LIST_SORT(judgement, compare_findings);
    const char *empty = why_empty(judgement);
    if (empty)
        JUDGEMENT_ADD(judgement, notes, "%s", empty);
    else if (counts[VERDICT_NEW])
        JUDGEMENT_ADD(judgement, notes, "%zu of %zu series %s no baseline, so no slowdown could show there.",
                      counts[VERDICT_NEW], judgement->count, counts[VERDICT_NEW] == 1 ? "has" : "have");
    bool undecided =
        counts[VERDICT_INCONCLUSIVE] || counts[VERDICT_INCOMPARABLE] ||
        counts[VERDICT_NEW] + counts[VERDICT_SKIPPED] + counts[VERDICT_REMOVED] == judgement->count;
    judgement->conclusion = failed || empty ? GATE_FAIL : undecided ? GATE_INCONCLUSIVE : GATE_PASS;
}
