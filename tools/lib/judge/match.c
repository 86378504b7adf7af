#include "judge/match.h"

#include "judge/cost.h"
#include "judge/coverage.h"
#include "model/row_match.h"

/* The series that a unit or a row stands for, whatever params the benchmark adds. */
struct scope {
    struct row place;
    struct unit_key unit;
};

struct scopes {
    LIST_OF(struct scope);
};

struct rows gated_lines(struct arena *arena, const struct line_group *group, const struct policy *policy) {
    struct rows lines = {0};
    if (group->lead && !policy->metrics.count)
        LIST_PUSH(arena, &lines, *group->lead);
    EACH (metric, &policy->metrics)
        if (group_metric(group, *metric))
            LIST_PUSH(arena, &lines, *group_metric(group, *metric));
    return lines;
}

static const char *explain(struct arena *arena, enum status status, const char *reason) {
    return reason ? arena_printf(arena, "%s: %s", status_names[status], reason) : status_names[status];
}

static struct finding unmeasured(struct arena *arena, const struct line_group *group,
                                 const struct line_group *base) {
    const struct row *line = group->gravest, *before = base ? base->lead : NULL;
    struct finding finding = {.row = *line,
                              .outcome = group->outcome,
                              .kind = line->status == STATUS_SKIPPED ? FOUND_SKIPPED : FOUND_BROKEN};
    finding.reason =
        finding.kind == FOUND_SKIPPED ? line->reason : explain(arena, line->status, line->reason);
    finding.row.value = (struct number){0}; /* the time of a wrong answer is no result */
    if (before) {
        finding.row.metric = before->metric;
        finding.row.unit = before->unit;
        finding.base = before->value;
    }
    return finding;
}

static void judge_group(struct judgement *judgement, const struct line_group *group,
                        const struct line_group *base, const struct policy *policy, series_judge *judge,
                        void *context) {
    struct arena *arena = judgement->arena;
    if (!group->lead || !status_is_fine(group->gravest->status)) {
        LIST_PUSH(arena, judgement, unmeasured(arena, group, base));
        if (group->gravest->status == STATUS_SKIPPED && base && base->lead)
            JUDGEMENT_ADD(judgement, review, "%s is now skipped.", row_label(arena, group->gravest));
        return;
    }
    struct subject subject = {group, NULL,
                              policy->threshold.known ? policy->threshold.value : DEFAULT_THRESHOLD};
    if (group->outcome && group->outcome->unit.threshold.known)
        subject.threshold = group->outcome->unit.threshold.value;
    bool base_is_sound = base && status_is_fine(base->gravest->status);
    struct rows lines = gated_lines(arena, group, policy);
    EACH (line, &lines) {
        struct finding finding = {.row = *line, .outcome = group->outcome, .kind = FOUND_NEW};
        subject.base = base_is_sound ? group_metric(base, line->metric) : NULL;
        judge(context, &finding, &subject);
        if (finding.kind == FOUND_NEW && !finding.reason && base && base->gravest->status != STATUS_OK)
            finding.reason = arena_printf(arena, "in the base, %s",
                                          explain(arena, base->gravest->status, base->gravest->reason));
        LIST_PUSH(arena, judgement, finding);
    }
}

static struct row place_of(const struct outcome *outcome) {
    const struct unit_key *unit = &outcome->unit;
    return (struct row){.suite = unit->suite,
                        .platform = unit->platform,
                        .node = outcome->node,
                        .name = unit->variant,
                        .params = unit->params};
}

static struct scopes units_of(struct arena *arena, const struct sheet *head, bool only_unwell) {
    struct scopes units = {0};
    EACH (outcome, &head->record->outcomes)
        if (!only_unwell || outcome->verdict.status != STATUS_OK)
            LIST_PUSH(arena, &units, (struct scope){place_of(outcome), outcome->unit});
    return units;
}

/* What the head accounts for as a whole: a failed or skipped unit, or a row with no value. The series within
 * it are not listed one by one. */
static struct scopes gaps_of(struct arena *arena, const struct sheet *head) {
    struct scopes gaps = units_of(arena, head, true);
    EACH (group, head) {
        struct scope gap = {.place = *(*group)->gravest};
        if ((*group)->lead && status_is_fine(gap.place.status))
            continue;
        LIST_PUSH(arena, &gap.unit.rows, gap.place.name);
        LIST_PUSH(arena, &gaps, gap);
    }
    return gaps;
}

static bool covers(const struct scope *scope, const struct row *row) {
    const struct row *place = &scope->place;
    if ((scope->unit.matching != MATCH_ANY && !row_answers(&scope->unit, row->name)) ||
        !text_equal(place->suite, row->suite) || !text_equal(place->platform, row->platform) ||
        !text_equal(place->node, row->node))
        return false;
    EACH (param, &place->params)
        if (!text_equal(param->value, pairs_get(&row->params, param->key)))
            return false;
    return true;
}

static bool is_within(const struct scopes *scopes, const struct row *row) {
    EACH (scope, scopes)
        if (covers(scope, row))
            return true;
    return false;
}

static void add_vanished(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                         const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct scopes gaps = gaps_of(arena, head), units = units_of(arena, head, false);
    bool expected = !head->planned || judgement->baseline == AGAINST_FLEET;
    EACH (group, base) {
        struct rows lines = gated_lines(arena, *group, policy);
        EACH (line, &lines) {
            const struct line_group *successor = sheet_find(head, line);
            if (!status_is_fine((*group)->gravest->status) || group_metric(successor, line->metric) ||
                is_within(&gaps, line))
                continue;
            if (head->planned && head->record->run.partial && judgement->baseline != AGAINST_FLEET &&
                !is_within(&units, line))
                continue;
            struct finding finding = {
                .row = *line, .kind = expected ? FOUND_BROKEN : FOUND_REMOVED, .base = line->value};
            finding.row.value = (struct number){0};
            finding.reason = arena_printf(arena, "%sthe %s has no such %s", expected ? "missing: " : "",
                                          judgement->baseline == AGAINST_FLEET ? "node" : "head",
                                          successor ? "metric" : "row");
            LIST_PUSH(arena, judgement, finding);
        }
    }
}

static void add_unwell_units(struct judgement *judgement, const struct sheet *head) {
    struct arena *arena = judgement->arena;
    struct coverage coverage = coverage_of(arena, head->record);
    EACH (outcome, &coverage.unwell_units)
        if (outcome->attempt.ending != STATUS_OK) {
            const char *how = explain(arena, outcome->attempt.ending, outcome->attempt.reason);
            LIST_PUSH(
                arena, judgement,
                (struct finding){.row = place_of(outcome),
                                 .outcome = outcome,
                                 .kind = FOUND_BROKEN,
                                 .reason = arena_printf(arena, "the unit wrote its rows, and then %s", how)});
        }
}

void match_series(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                  const struct policy *policy, series_judge *judge, void *context) {
    EACH (group, head)
        judge_group(judgement, *group, sheet_find(base, (*group)->gravest), policy, judge, context);
    add_unwell_units(judgement, head);
    add_vanished(judgement, head, base, policy);
}

void doubt_direction(struct finding *finding) {
    if (finding->row.better || finding->kind == FOUND_SAME || finding->kind == FOUND_NEW)
        return;
    finding->kind = FOUND_INCONCLUSIVE;
    finding->reason = "it changed, but its unit does not say which way is better; set \"better\"";
}

void judge_values(struct arena *arena, struct finding *finding, const struct row *base, double worse,
                  double better, enum finding_kind gain) {
    struct row *head = &finding->row;
    finding->kind = FOUND_INCOMPARABLE;
    if ((finding->reason = why_incomparable(arena, base, head)))
        return;
    head->better = head->better ? head->better : base->better;
    finding->base = (struct number){base->value.value * unit_factor(base->unit, head->unit), true};
    finding->kind = FOUND_INCONCLUSIVE;
    bool equal_and_negative = head->value.value < 0 && head->value.value == finding->base.value;
    if (!equal_and_negative && (finding->reason = why_no_cost(head) ? why_no_cost(head) : why_no_cost(base)))
        return;
    double loss = cost_of(head->value.value, head->better) - cost_of(finding->base.value, head->better);
    struct tolerance tolerance = tolerance_of(worse, better, head->better);
    finding->change = cost_to_change(loss, head->better);
    finding->kind = loss > tolerance.worse ? FOUND_SLOWER : loss < -tolerance.better ? gain : FOUND_SAME;
    if (finding->kind != FOUND_SAME && base->driver && head->driver &&
        !text_equal(base->driver, head->driver))
        finding->reason = arena_printf(arena, "the driver changed from %s to %s", base->driver, head->driver);
    doubt_direction(finding);
}

static void judge_single(void *arena, struct finding *finding, const struct subject *subject) {
    if (subject->base)
        judge_values(arena, finding, subject->base, subject->threshold, subject->threshold, FOUND_FASTER);
}

void judge_files(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                 const struct policy *policy) {
    judgement->baseline = AGAINST_FILE;
    match_series(judgement, head, base, policy, judge_single, judgement->arena);
}
