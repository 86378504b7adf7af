#include "judge/suite_review.h"

#include "base/map.h"
#include "judge/cost.h"

static void add_lost_unit(struct judgement *judgement, const struct lineage *lineage,
                          const struct unit_key *unit) {
    EACH (name, &unit->rows) {
        const struct base_row old = {.row = {.suite = unit->suite,
                                             .platform = unit->platform,
                                             .name = *name,
                                             .params = unit->params,
                                             .revision = unit->revision},
                                     .unit = unit};
        const struct heir heir = lineage_heir(lineage, &old);
        const bool fails = heir.fate == FATE_UNCLAIMED && !unit_has_competitor(unit, &unit->params);
        LIST_PUSH(judgement->arena, judgement,
                  (struct finding){.row = old.row,
                                   .verdict = fails ? VERDICT_BROKEN : VERDICT_REMOVED,
                                   .reason = heir.reason,
                                   .left = true});
    }
}

static const char *threshold_text(struct arena *arena, const struct unit_key *unit) {
    return unit->threshold.known ? arena_printf(arena, "%g%%", 100 * unit->threshold.value) : "the default";
}

static const char *metrics_text(struct arena *arena, const struct unit_key *unit) {
    struct strings parts = {0};
    EACH (metric, &unit->metrics)
        LIST_PUSH(arena, &parts,
                  metric->threshold.known
                      ? arena_printf(arena, "%s %g%%", metric->name, 100 * metric->threshold.value)
                      : metric->name);
    return parts.count ? strings_join(arena, &parts, ", ") : "each row's first";
}

static const char *competitors_text(struct arena *arena, const struct unit_key *unit) {
    struct strings parts = {0};
    EACH (param, &unit->competitors)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s=%s", param->name, strings_join(arena, &param->values, ",")));
    return parts.count ? strings_join(arena, &parts, " ") : "none";
}

static const char *min_speedup_text(struct arena *arena, const struct unit_key *unit) {
    return unit->min_speedup.known ? arena_printf(arena, "%g", unit->min_speedup.value) : "none";
}

/* These count as the base has them, so a change shows in no verdict until it is merged. */
static void review_terms(struct judgement *judgement, const char *label, const struct unit_key *old,
                         const struct unit_key *unit) {
    static const struct {
        const char *name, *verb;
        const char *(*text)(struct arena *arena, const struct unit_key *unit);
    } terms[] = {{"threshold", "goes", threshold_text},
                 {"metrics", "go", metrics_text},
                 {"competitors", "go", competitors_text},
                 {"min-speedup", "goes", min_speedup_text}};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        const char *before = terms[i].text(judgement->arena, old),
                   *after = terms[i].text(judgement->arena, unit);
        if (!text_equal(before, after))
            JUDGEMENT_ADD(judgement, review, "The %s of %s %s from %s to %s, once this is merged.",
                          terms[i].name, label, terms[i].verb, before, after);
    }
}

static void review_unit(struct judgement *judgement, const struct unit *old, const struct unit *unit) {
    struct arena *arena = judgement->arena;
    const char *label = arena_printf(arena, "%s on %s", unit_label(arena, &unit->key), unit->key.platform);
    if (!text_equal(old->key.variant, unit->key.variant))
        JUDGEMENT_ADD(judgement, review, "%s was compared with the base's %s.", label, old->key.variant);
    if (!text_equal(old->key.revision, unit->key.revision))
        JUDGEMENT_ADD(judgement, review, "%s has a new revision, so it was not compared.", label);
    if (unit->skip && !old->skip)
        JUDGEMENT_ADD(judgement, review, "%s is now skipped: %s", label, unit->skip);
    EACH (name, &unit->key.same_device)
        if (!text_equal(pairs_get(&old->key.same_device, name->key), name->value))
            JUDGEMENT_ADD(judgement, review, "For %s, the device %s now counts as %s.", label, name->key,
                          name->value);
    review_terms(judgement, label, &old->key, &unit->key);
}

static const char *code_text(struct arena *arena, const struct measured_code *code) {
    if (!code->commit)
        return "in no checkout";
    return arena_printf(arena, "commit %.10s%s", code->commit,
                        code->dirty ? " with uncommitted changes" : "");
}

void review_sides(struct judgement *judgement, const struct jobs *jobs) {
    struct arena *arena = judgement->arena;
    const struct job *last = NULL;
    EACH (job, jobs)
        if (job->base.files && (!last || job->date > last->date))
            last = job;
    if (!last)
        return;
    const struct measured_code *base = &last->base, *head = &last->head;
    judgement->base_commit = base->commit;
    judgement->head_commit = head->commit;
    bool same_files = text_equal(base->files, head->files);
    const char *code = head->commit ? code_text(arena, head) : "one folder";
    if (same_files && text_equal(base->variables, head->variables))
        judgement_add_caveat(
            judgement,
            arena_printf(
                arena,
                "Both sides are the same: %s, with the same variables. So this run can show only noise.",
                code));
    else if (same_files)
        JUDGEMENT_ADD(judgement, notes, "Both sides are %s, and differ in their variables.", code);
    else if (base->commit || head->commit)
        JUDGEMENT_ADD(judgement, notes, "The base is %s, and the head is %s.", code_text(arena, base),
                      code_text(arena, head));
}

void review_first_metrics(struct judgement *judgement, const struct run_index *head,
                          const struct base_rows *base) {
    EACH (old, base) {
        const struct line_group *group = old->leads ? run_index_find(head, &old->row) : NULL;
        const struct row *line = group_metric(group, old->row.metric);
        if (group && line && line != group->lead && !(group->outcome && group->outcome->unit.metrics.count))
            JUDGEMENT_ADD(
                judgement, review,
                "%s now has %s first. Once this is merged, name %s in \"metrics\" to keep it gated.",
                row_label(judgement->arena, line), group->lead->metric, line->metric);
    }
}

void review_suites(struct judgement *judgement, const struct lineage *lineage, const struct plan *plan) {
    struct map planned = {.arena = judgement->arena};
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units)
            map_add(&planned, unit->key.id, unit);
    EACH (old, &plan->paired.base_units) {
        const struct unit *unit = map_get(&planned, old->key.id);
        if (unit)
            review_unit(judgement, old, unit);
        else if (!old->skip)
            add_lost_unit(judgement, lineage, &old->key);
    }
}
