#include "judge/competitors.h"

#include <math.h>

#include "base/hash.h"
#include "judge/competitor_names.h"
#include "judge/cost.h"

/* For normal noise, a median's standard error is this times the distance between the quartiles, over the
 * root of the count. */
#define MEDIAN_ERROR_IN_QUARTILE_RANGES 0.929
#define DOUBTFUL_ERRORS 3.0

/* No noise excuses a shortfall beyond this. */
#define WIDEST_DOUBT 0.25

void competitor_waive(struct arena *arena, struct finding *finding, const struct policy *policy,
                      const struct unit_key *unit) {
    if (finding->verdict >= VERDICT_REMOVED)
        return;
    /* A pull request may bring in a competitor, but may not make one of a row that the base gates. */
    const struct pairs *params = &finding->row.params;
    const bool is_new_competitor =
        !finding->base.known && !finding->pairs && unit_has_competitor(unit, params);
    if (!is_new_competitor && !unit_has_competitor(policy_terms(policy, unit), params))
        return;
    finding->reason = arena_printf(arena, "%s, but a competitor%s%s", verdict_names[finding->verdict],
                                   finding->reason ? ": " : "", finding->reason ? finding->reason : "");
    finding->verdict = VERDICT_WAIVED;
}

/* The competitors' rows that have one name and the same other params. */
struct rivals {
    LIST_OF(const struct line_group *);
};

struct contest {
    struct judgement *judgement;
    const struct policy *policy;
    bool is_partial;
    struct map rivals;     /* by contest_key */
    struct map findings;   /* by series, to the finding's index */
    struct map misnamings; /* by suite and `competitors`, to what why_misnamed says, or "" */
    size_t unopposed;
    const struct row *first_unopposed;
};

static const struct unit_key *terms_of(const struct contest *contest, const struct line_group *group) {
    return policy_terms(contest->policy, group->outcome ? &group->outcome->unit : NULL);
}

const char *contest_key(struct arena *arena, const struct row *row, const struct unit_key *terms,
                        bool any_variant) {
    struct row common = *row;
    EACH (param, &terms->competitors)
        common.params = pairs_with(arena, &common.params, param->name, NULL);
    if (any_variant)
        common.params = pairs_with(arena, &common.params, SHARED_ROW_PARAM, NULL);
    return row_key(arena, &common);
}

static void gather_rivals(struct contest *contest, const struct run_index *head) {
    struct arena *arena = contest->judgement->arena;
    EACH (each, head) {
        const struct line_group *group = *each;
        const struct unit_key *terms = terms_of(contest, group);
        if (!group_is_measured(group) || !unit_has_competitor(terms, &group->worst->params))
            continue;
        const char *key = contest_key(arena, group->worst, terms, false);
        map_add(&contest->rivals, key, ARENA_NEW(arena, struct rivals));
        LIST_PUSH(arena, (struct rivals *)map_get(&contest->rivals, key), group);
    }
}

/* The first of the suite's `metrics` that the row has, or else its own first. */
static const struct row *contested_line(const struct line_group *group, const struct unit_key *terms) {
    EACH (metric, &terms->metrics)
        if (group_metric(group, metric->name))
            return group_metric(group, metric->name);
    return group->lead;
}

static double cost_in_unit_of(const struct row *line, const struct row *ours) {
    return cost_of(line->value.value * unit_factor(line->unit, ours->unit), ours->better);
}

static const struct row *best_rival(const struct contest *contest, const struct row *ours,
                                    const struct unit_key *terms) {
    struct arena *arena = contest->judgement->arena;
    const struct rivals *rivals = map_get(&contest->rivals, contest_key(arena, ours, terms, false));
    if (!rivals)
        rivals = map_get(&contest->rivals, contest_key(arena, ours, terms, true));
    const struct row *best = NULL;
    for (size_t i = 0; rivals && i < rivals->count; i++) {
        const struct row *line = group_metric(rivals->items[i], ours->metric);
        if (!line || why_no_cost(line))
            continue;
        struct row same_revision = *line;
        same_revision.revision = ours->revision;
        if (why_incomparable(arena, &same_revision, ours))
            continue;
        if (!best || cost_in_unit_of(line, ours) < cost_in_unit_of(best, ours))
            best = line;
    }
    return best;
}

/* As a fraction of the value; 0 if it has no samples. */
static double standard_error(const struct row *line) {
    if (!line->q1.known || !line->q3.known || line->sample_count < 2 || line->value.value <= 0)
        return 0;
    const double quartile_range = fabs(line->q3.value - line->q1.value) / line->value.value;
    return MEDIAN_ERROR_IN_QUARTILE_RANGES * quartile_range / sqrt(line->sample_count);
}

/* How far a speed-up may fall short by chance. The samples of one process understate that, so it is at least
 * the change that the suite says matters. Otherwise a row at its limit would fail every other night. */
static double doubt_of(const struct row *ours, const struct row *rival, double threshold) {
    const double measured = DOUBTFUL_ERRORS * hypot(standard_error(ours), standard_error(rival));
    return fmin(fmax(threshold, measured), WIDEST_DOUBT);
}

static const char *rival_name(struct arena *arena, const struct row *rival, const struct unit_key *terms) {
    struct pairs marks = {0};
    EACH (param, &terms->competitors)
        if (pairs_get(&rival->params, param->name))
            pairs_set(arena, &marks, param->name, pairs_get(&rival->params, param->name));
    return marks.count ? pairs_text(arena, &marks) : "its competitor";
}

/* The series' finding, if that has no news of its own; else NULL. */
static struct finding *quiet_finding(const struct contest *contest, const struct row *line) {
    struct judgement *judgement = contest->judgement;
    const size_t *index = map_get(&contest->findings, row_series_key(judgement->arena, line));
    struct finding *finding = index ? &judgement->items[*index] : NULL;
    const bool is_undecided = finding && finding->verdict == VERDICT_INCONCLUSIVE && !finding->uncompared;
    return is_undecided || (finding && finding->verdict >= VERDICT_FASTER) ? finding : NULL;
}

/* A quiet finding gives way to the news. Any other keeps its place. */
static void add_news(struct contest *contest, struct finding news) {
    struct finding *quiet = quiet_finding(contest, &news.row);
    if (quiet)
        *quiet = news;
    else
        LIST_PUSH(contest->judgement->arena, contest->judgement, news);
}

/* The head's own terms count here, or the pull request that mends them could not pass. A part of a suite may
 * leave its competitors out. */
static const char *why_misnamed(struct contest *contest, const struct unit_key *unit) {
    struct arena *arena = contest->judgement->arena;
    if (contest->is_partial || !unit->min_speedup.known || !unit->competitors.count)
        return NULL;
    const char *key = hash_text(arena, unit_gating_hash(hash_add(HASH_START, unit->suite), unit));
    if (!map_get(&contest->misnamings, key)) {
        const char *why = why_competitors_are_misnamed(contest->judgement, unit);
        map_add(&contest->misnamings, key, why ? why : "");
    }
    const char *why = map_get(&contest->misnamings, key);
    return *why ? why : NULL;
}

static void judge_row(struct contest *contest, const struct line_group *group, const struct unit_key *terms) {
    struct arena *arena = contest->judgement->arena;
    const struct row *ours = contested_line(group, terms);
    const char *why = group->outcome ? why_misnamed(contest, &group->outcome->unit) : NULL;
    if (why) {
        struct finding uncompared = {.row = *ours, .outcome = group->outcome};
        finding_set_uncompared(&uncompared, arena_printf(arena, "min-speedup was not checked: %s", why));
        add_news(contest, uncompared);
        return;
    }
    const struct row *rival = ours->better && !why_no_cost(ours) ? best_rival(contest, ours, terms) : NULL;
    if (!rival) {
        contest->first_unopposed = contest->unopposed++ ? contest->first_unopposed : ours;
        return;
    }
    const double loss = cost_of(ours->value.value, ours->better) - cost_in_unit_of(rival, ours);
    const double speedup = exp(-loss), limit = terms->min_speedup.value;
    const double shortfall = round((1 - speedup / limit) * 1e9) / 1e9;
    if (shortfall <= 0)
        return;
    const char *news = arena_printf(arena, "its speed-up over %s is %.3g, and min-speedup is %g",
                                    rival_name(arena, rival, terms), speedup, limit);
    struct finding *quiet = quiet_finding(contest, ours);
    if (shortfall <= doubt_of(ours, rival, threshold_for(contest->policy, terms, ours->metric))) {
        if (quiet) {
            quiet->verdict = VERDICT_INCONCLUSIVE;
            quiet->reason = arena_printf(arena, "%s, but so small a shortfall may be noise", news);
        }
        return;
    }
    const struct finding behind = {.row = *ours,
                                   .outcome = group->outcome,
                                   .verdict = VERDICT_BEHIND,
                                   .reason = news,
                                   .base = {rival->value.value * unit_factor(rival->unit, ours->unit), true},
                                   .change = cost_to_change(loss, ours->better)};
    add_news(contest, behind);
}

static void index_findings(struct contest *contest) {
    struct judgement *judgement = contest->judgement;
    size_t *indices = ARENA_ARRAY(judgement->arena, size_t, judgement->count);
    for (size_t i = 0; i < judgement->count; i++) {
        indices[i] = i;
        map_add(&contest->findings, row_series_key(judgement->arena, &judgement->items[i].row), &indices[i]);
    }
}

void competitors_judge_speedups(struct judgement *judgement, const struct run_index *head,
                                const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct contest contest = {judgement,
                              policy,
                              head->record->run.partial,
                              .rivals.arena = arena,
                              .findings.arena = arena,
                              .misnamings.arena = arena};
    gather_rivals(&contest, head);
    EACH (each, head) {
        const struct line_group *group = *each;
        const struct unit_key *terms = terms_of(&contest, group);
        if (!terms || !terms->min_speedup.known || !group_is_measured(group) ||
            unit_has_competitor(terms, &group->worst->params))
            continue;
        if (!contest.findings.count)
            index_findings(&contest);
        judge_row(&contest, group, terms);
    }
    if (contest.unopposed)
        JUDGEMENT_ADD(
            judgement, notes, "%zu row%s had no competitor's value to hold min-speedup against, such as %s.",
            contest.unopposed, plural(contest.unopposed), row_label(arena, contest.first_unopposed));
}
