#include "judge/match.h"

#include "judge/competitors.h"
#include "judge/cost.h"
#include "judge/coverage.h"
#include "judge/gaps.h"

struct matcher {
    struct arena *arena;
    struct judgement *judgement;
    const struct lineage *lineage;
    const struct policy *policy;
    series_judge *judge;
    void *context;
    struct base_rows base_rows; /* under the head's names */
    struct run_index base;
    struct map gated_in_base; /* by series */
    struct map false_skips; /* the rows that skipped themselves out of the gate, and are reported as broken */
};

static const char *explain(struct arena *arena, enum status status, const char *reason) {
    return reason ? arena_printf(arena, "%s: %s", status_names[status], reason) : status_names[status];
}

static const char *why_absent(const struct matcher *matcher, const struct row *old) {
    static const char *const holders[] = {[AGAINST_PAIRS] = "head",
                                          [AGAINST_FILE] = "head",
                                          [AGAINST_GOLDEN] = "head",
                                          [AGAINST_HISTORY] = "run",
                                          [AGAINST_FLEET] = "node"};
    const char *holder = holders[matcher->judgement->baseline];
    const struct line_group *group = run_index_find(matcher->lineage->head, old);
    if (!group)
        return arena_printf(matcher->arena, "missing: the %s has no such row", holder);
    EACH (line, group)
        if (text_equal((*line)->metric, old->metric))
            return explain(matcher->arena, (*line)->status, (*line)->reason);
    return arena_printf(matcher->arena, "missing: the %s has no such metric", holder);
}

/* `unit` is the head's, or one of its variant, or NULL. */
static void add_finding(struct matcher *matcher, struct finding finding, const struct unit_key *unit) {
    competitor_waive(matcher->arena, &finding, matcher->policy, unit);
    LIST_PUSH(matcher->arena, matcher->judgement, finding);
}

static const struct unit_key *unit_of(const struct line_group *group) {
    return group->outcome ? &group->outcome->unit : NULL;
}

static void add_departure(struct matcher *matcher, const struct base_row *old, enum verdict kind,
                          const struct heir *heir, const char *reason) {
    struct finding finding = {.row = old->row,
                              .outcome = heir->outcome,
                              .verdict = kind,
                              .reason = reason,
                              .base = old->row.value,
                              .left = true};
    finding.row.value = (struct number){0};
    add_finding(matcher, finding,
                heir->outcome ? &heir->outcome->unit : lineage_successor(matcher->lineage, old));
}

/* For a series that the base gated, and the head did not measure. */
static void account_for(struct matcher *matcher, const struct gaps *gaps, const struct base_row *old) {
    struct arena *arena = matcher->arena;
    const struct heir heir = lineage_heir(matcher->lineage, old);
    const struct line_group *gap = gap_for(gaps, &old->row);
    if (heir.fate == FATE_SET_ASIDE || heir.fate == FATE_NOT_SELECTED || (gap && heir.fate == FATE_REMOVED))
        return;
    if (heir.fate != FATE_OWED) {
        add_departure(matcher, old, heir.fate == FATE_REMOVED ? VERDICT_REMOVED : VERDICT_BROKEN, &heir,
                      heir.reason);
        return;
    }
    if (heir.outcome && !policy_gates(matcher->policy, &heir.outcome->unit, old->row.metric, old->leads)) {
        add_departure(matcher, old, VERDICT_REMOVED, &heir, "the suite's \"metrics\" no longer name it");
        return;
    }
    enum status of_unit = heir.outcome ? heir.outcome->result.status : STATUS_OK;
    if (!gap && of_unit == STATUS_SKIPPED) {
        struct row whole_unit = outcome_place(heir.outcome);
        gap = gap_for(gaps, &whole_unit);
    }
    /* A row or a process that went wrong has a finding of its own, which gives the cause. */
    if (gap ? gap->worst->status != STATUS_SKIPPED
            : heir.outcome && heir.outcome->attempt.ending != STATUS_OK)
        return;
    if (!gap && of_unit == STATUS_MISSING && !heir.outcome->attempt.rows.count)
        return;
    const char *reason = why_absent(matcher, &old->row);
    if (gap) {
        map_add(&matcher->false_skips, row_key(arena, gap->worst), gap);
        reason = arena_printf(arena, "%s, and the benchmark %s",
                              matcher->judgement->baseline == AGAINST_FLEET ? "it is expected of every node"
                                                                            : "the baseline has it",
                              explain(arena, STATUS_SKIPPED, gap->worst->reason));
    }
    struct base_row lost = *old;
    lost.row.status = gap ? STATUS_SKIPPED : STATUS_MISSING;
    add_departure(matcher, &lost, VERDICT_BROKEN, &heir, reason);
}

/* The head's suite says what is gated, unless it no longer has the variant, or this is a pull request. */
static bool is_gated_in_base(const struct matcher *matcher, const struct base_row *old) {
    const bool base_decides = matcher->judgement->baseline == AGAINST_PAIRS;
    const struct unit_key *successor = base_decides ? NULL : lineage_successor(matcher->lineage, old);
    return policy_gates(matcher->policy, successor ? successor : old->unit, old->row.metric, old->leads);
}

static void follow_base(struct matcher *matcher) {
    const struct run_index *head = matcher->lineage->head;
    const struct gaps gaps = gaps_of(matcher->arena, head);
    EACH (old, &matcher->base_rows) {
        const struct row *row = &old->row;
        bool gated = row->status == STATUS_OK && is_gated_in_base(matcher, old) &&
                     group_is_measured(run_index_find(&matcher->base, row));
        if (gated && map_add(&matcher->gated_in_base, row_series_key(matcher->arena, row), old) &&
            !group_metric(run_index_find(head, row), row->metric))
            account_for(matcher, &gaps, old);
    }
}

static void add_unmeasured(struct matcher *matcher, const struct line_group *group,
                           const struct line_group *base) {
    const struct row *line = group->worst, *before = base ? base->lead : NULL;
    bool skipped = line->status == STATUS_SKIPPED;
    if (map_get(&matcher->false_skips, row_key(matcher->arena, line)))
        return;
    struct finding finding = {.row = *line,
                              .outcome = group->outcome,
                              .verdict = skipped ? VERDICT_SKIPPED : VERDICT_BROKEN,
                              .reason = skipped ? line->reason
                                                : explain(matcher->arena, line->status, line->reason)};
    finding.row.value = (struct number){0}; /* the time of a wrong answer is no result */
    if (before) {
        finding.row.metric = before->metric;
        finding.row.unit = before->unit;
        finding.base = before->value;
    }
    add_finding(matcher, finding, unit_of(group));
}

/* Without a direction no change could be called a slowdown, so the series could never fail. */
static void require_direction(struct arena *arena, struct finding *finding) {
    const struct row *row = &finding->row;
    if (row->better || finding->verdict == VERDICT_INCOMPARABLE)
        return;
    *finding = (struct finding){
        .row = *row,
        .outcome = finding->outcome,
        .verdict = VERDICT_BROKEN,
        .base = finding->base,
        .reason =
            arena_printf(arena,
                         "nothing says whether less or more \"%s\" is better; add \"better\": \"lower\" or "
                         "\"higher\" to its result line, or give the option \"better\" for its file",
                         *row->unit ? row->unit : row->metric)};
}

static void judge_line(struct matcher *matcher, struct subject subject, const struct row *line,
                       const struct line_group *base) {
    struct arena *arena = matcher->arena;
    struct finding finding = {.row = *line, .outcome = subject.group->outcome, .verdict = VERDICT_NEW};
    subject.base = group_is_measured(base) ? group_metric(base, line->metric) : NULL;
    matcher->judge(matcher->context, &finding, &subject);
    if (finding.verdict == VERDICT_NEW && !finding.reason && base && base->worst->status != STATUS_OK)
        finding.reason =
            arena_printf(arena, "in the base, %s", explain(arena, base->worst->status, base->worst->reason));
    if (!matcher->policy->needs_no_direction)
        require_direction(arena, &finding);
    add_finding(matcher, finding, unit_of(subject.group));
}

static void judge_group(struct matcher *matcher, const struct line_group *group) {
    const struct policy *policy = matcher->policy;
    const struct line_group *base = run_index_find(&matcher->base, group->worst);
    if (!group_is_measured(group)) {
        add_unmeasured(matcher, group, base);
        return;
    }
    EACH (each, &group->measured) {
        const struct row *line = *each;
        const bool was_gated = map_get(&matcher->gated_in_base, row_series_key(matcher->arena, line)) != NULL;
        const bool leads = line == group->lead;
        const struct unit_key *terms =
            policy_metric_terms(policy, unit_of(group), line->metric, leads || was_gated);
        if (was_gated || policy_gates(policy, terms, line->metric, leads) ||
            policy_gates(policy, unit_of(group), line->metric, leads))
            judge_line(matcher, (struct subject){group, NULL, threshold_for(policy, terms, line->metric)},
                       line, base);
    }
}

/* The same for each of a unit's series of one name and metric. */
static const char *owed_metric_key(struct arena *arena, const struct outcome *outcome,
                                   const struct row *row) {
    struct row owed = outcome_place(outcome);
    owed.metric = arena_printf(arena, "%s\n%s", row->name, row->metric ? row->metric : "");
    return row_series_key(arena, &owed);
}

/* The suite's `metrics` are owed whether or not a baseline has them. Where one does, that is told already. */
static void add_lacking_metrics(struct matcher *matcher) {
    struct arena *arena = matcher->arena;
    struct map told = {.arena = arena};
    EACH (finding, matcher->judgement)
        if (finding->left && finding->outcome && finding->verdict == VERDICT_BROKEN)
            map_add(&told, owed_metric_key(arena, finding->outcome, &finding->row), "");
    EACH (outcome, &matcher->lineage->head->record->outcomes) {
        const struct rows lacking = attempt_lacking_metrics(arena, &outcome->attempt, &outcome->unit);
        EACH (line, &lacking) {
            if (map_get(&told, owed_metric_key(arena, outcome, line)))
                continue;
            const struct answer answer = {{line->status, line->reason}, false};
            struct finding finding = {.row = outcome_expected_row(outcome, line->name, &answer),
                                      .outcome = outcome,
                                      .verdict = VERDICT_BROKEN,
                                      .reason = explain(arena, line->status, line->reason)};
            finding.row.metric = line->metric;
            add_finding(matcher, finding, &outcome->unit);
        }
    }
}

static void add_unwell_units(struct judgement *judgement, const struct run_index *head) {
    struct arena *arena = judgement->arena;
    struct coverage coverage = coverage_of(arena, head->record);
    EACH (each, &coverage.unwell_units)
        if ((*each)->attempt.ending != STATUS_OK) {
            const struct outcome *outcome = *each;
            const char *how = explain(arena, outcome->attempt.ending, outcome->attempt.reason);
            LIST_PUSH(
                arena, judgement,
                (struct finding){.row = outcome_place(outcome),
                                 .outcome = outcome,
                                 .verdict = VERDICT_BROKEN,
                                 .reason = arena_printf(arena, "the unit wrote rows, and then %s", how)});
        }
}

void match_series(struct judgement *judgement, const struct lineage *lineage, const struct base_rows *base,
                  const struct policy *policy, series_judge *judge, void *context) {
    struct arena *arena = judgement->arena;
    struct matcher matcher = {arena,
                              judgement,
                              lineage,
                              policy,
                              judge,
                              context,
                              .gated_in_base.arena = arena,
                              .false_skips.arena = arena};
    struct rows renamed = {0};
    EACH (old, base) {
        struct base_row row = {lineage_rename(lineage, old), old->unit, old->leads};
        LIST_PUSH(arena, &matcher.base_rows, row);
        LIST_PUSH(arena, &renamed, row.row);
    }
    matcher.base = run_index_of_rows(arena, renamed);
    follow_base(&matcher);
    EACH (group, lineage->head)
        judge_group(&matcher, *group);
    add_lacking_metrics(&matcher);
    add_unwell_units(judgement, lineage->head);
    competitors_judge_speedups(judgement, lineage->head, policy);
}

bool judge_incomparable(struct arena *arena, struct finding *finding, const struct row *base) {
    const char *reason = why_incomparable(arena, base, &finding->row);
    if (reason) {
        finding->verdict = VERDICT_INCOMPARABLE;
        finding->reason = reason;
        finding->uncompared = text_equal(base->revision, finding->row.revision);
    }
    return reason != NULL;
}

void judge_values(struct arena *arena, struct finding *finding, const struct row *base, double worse,
                  double better, enum verdict gain) {
    struct row *head = &finding->row;
    if (judge_incomparable(arena, finding, base))
        return;
    head->better = head->better ? head->better : base->better;
    finding->base = (struct number){base->value.value * unit_factor(base->unit, head->unit), true};
    bool equal_and_negative = head->value.value < 0 && head->value.value == finding->base.value;
    const char *no_ratio = why_no_cost(head) ? why_no_cost(head) : why_no_cost(base);
    if (no_ratio && !equal_and_negative) {
        finding_set_uncompared(finding, no_ratio);
        return;
    }
    double loss = cost_of(head->value.value, head->better) - cost_of(finding->base.value, head->better);
    struct tolerance tolerance = tolerance_of(worse, better, head->better);
    finding->change = cost_to_change(loss, head->better);
    finding->verdict = loss > tolerance.worse     ? VERDICT_SLOWER
                       : loss < -tolerance.better ? gain
                                                  : VERDICT_SAME;
    if (finding->verdict != VERDICT_SAME && base->driver && head->driver &&
        !text_equal(base->driver, head->driver))
        finding->reason = arena_printf(arena, "the driver changed from %s to %s", base->driver, head->driver);
}

static void judge_single(void *arena, struct finding *finding, const struct subject *subject) {
    if (subject->base)
        judge_values(arena, finding, subject->base, subject->threshold, subject->threshold, VERDICT_FASTER);
}

void judge_files(struct judgement *judgement, const struct run_index *head, const struct run_index *base,
                 const struct policy *policy) {
    struct arena *arena = judgement->arena;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    const struct base_rows rows = base_rows_of(arena, base);
    judgement->baseline = AGAINST_FILE;
    match_series(judgement, &lineage, &rows, policy, judge_single, arena);
}
