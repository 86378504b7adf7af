#include "judge/match.h"

#include "judge/cost.h"
#include "judge/coverage.h"
#include "judge/scope.h"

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
        if (group->gravest->status == STATUS_SKIPPED && base && base->lead &&
            judgement->baseline != AGAINST_FLEET)
            JUDGEMENT_ADD(judgement, review, "%s is now skipped.", row_label(arena, group->gravest));
        return;
    }
    struct subject subject = {group, NULL,
                              policy->threshold.known ? policy->threshold.value : DEFAULT_THRESHOLD};
    if (group->outcome && group->outcome->unit.threshold.known)
        subject.threshold = group->outcome->unit.threshold.value;
    bool base_is_sound = base && status_is_fine(base->gravest->status);
    if (base_is_sound && base->lead && !policy->metrics.count && judgement->baseline != AGAINST_FLEET &&
        !text_equal(base->lead->metric, group->lead->metric) && group_metric(group, base->lead->metric))
        JUDGEMENT_ADD(judgement, review, "%s now has %s first, so %s is not gated.",
                      row_label(arena, group->lead), group->lead->metric, base->lead->metric);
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

static void add_vanished(struct judgement *judgement, const struct sheet *head, const struct sheet *base,
                         const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct scopes gaps = scopes_of_gaps(arena, head), units = scopes_of_units(arena, head);
    bool expected = !head->planned || judgement->baseline == AGAINST_FLEET;
    EACH (group, base) {
        struct rows lines = gated_lines(arena, *group, policy);
        EACH (line, &lines) {
            const struct line_group *successor = sheet_find(head, line);
            if (!status_is_fine((*group)->gravest->status) || group_metric(successor, line->metric) ||
                scopes_cover(&gaps, line))
                continue;
            if (head->planned && head->record->run.partial && judgement->baseline != AGAINST_FLEET &&
                !scopes_cover(&units, line))
                continue;
            struct finding finding = {
                .row = *line, .kind = expected ? FOUND_BROKEN : FOUND_REMOVED, .base = line->value};
            finding.row.value = (struct number){0};
            finding.reason = arena_printf(arena, "%sthe %s has no such %s", expected ? "missing: " : "",
                                          judgement->baseline == AGAINST_FLEET     ? "node"
                                          : judgement->baseline == AGAINST_HISTORY ? "run"
                                                                                   : "head",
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
                (struct finding){.row = outcome_place(outcome),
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
