#include "history/judge_history.h"

#include <math.h>

#include "history/past.h"
#include "history/trend.h"

enum { SHORT_COMMIT = 10 };

#define WIDEST_BAND_IN_THRESHOLDS 2.0
#define ROUNDING 1e-6

/* The points of a series that can be held against each other, with their costs in one unit. */
struct track {
    LIST_OF(const struct point *);
    double *costs;
    const struct conditions *conditions;
};

struct history_context {
    struct arena *arena;
    const struct record *head;
    struct past past;
};

static bool fits(struct arena *arena, const struct series *series, const struct point *point,
                 const struct row *like) {
    struct row row = point_row(series, point);
    return !why_no_cost(&row) && !why_incomparable(arena, &row, like);
}

static struct trend_point *follow(struct arena *arena, struct track *track, double threshold) {
    const struct conditions *conditions = track->conditions;
    track->costs = ARENA_ARRAY(arena, double, track->count);
    for (size_t i = 0; i < track->count; i++) {
        const struct point *point = track->items[i];
        track->costs[i] = cost_of(point->value * unit_factor(point->conditions->unit, conditions->unit),
                                  conditions->better);
    }
    return trend_follow(arena, track->costs, track->count,
                        tolerance_of(threshold, threshold, conditions->better));
}

static const char *driver_change(struct arena *arena, const struct track *track, size_t since, size_t now) {
    for (size_t i = since; i <= now; i++) {
        const char *before = track->items[i - 1]->conditions->driver,
                   *after = track->items[i]->conditions->driver;
        if (before && after && !text_equal(before, after))
            return arena_printf(arena, "; the driver changed from %s to %s in run %s", before, after,
                                track->items[i]->run->id);
    }
    return "";
}

static void tell_change(struct arena *arena, struct finding *finding, const struct track *track,
                        const struct trend_point *trend, size_t now) {
    const struct run_info *first = track->items[trend->since]->run;
    finding->since = first->id;
    finding->before = track->items[trend->since - 1]->run->commit;
    finding->after = first->commit;
    finding->already_reported = trend->verdict == VERDICT_SLOWER && !trend->confirms;
    const char *when = trend->since == now
                           ? "in this run only"
                           : arena_printf(arena, "%s run %s, for %zu runs",
                                          trend->gradual ? "by degrees, since about" : "since", first->id,
                                          now - trend->since + 1);
    const char *commits = !finding->before || !finding->after ? ""
                          : text_equal(finding->before, finding->after)
                              ? "; the commit did not change"
                              : arena_printf(arena, "; commits %.*s..%.*s", SHORT_COMMIT, finding->before,
                                             SHORT_COMMIT, finding->after);
    finding->reason = arena_printf(
        arena, "%s%s%s%s%s", when, commits, driver_change(arena, track, trend->since, now),
        trend->slowdowns > 1
            ? arena_printf(arena, "; the change is that of %d slowdowns together", trend->slowdowns)
            : "",
        finding->already_reported ? "; reported before" : "");
}

static void tell(struct arena *arena, struct finding *finding, const struct track *track,
                 const struct trend_point *trend, size_t now) {
    enum direction better = track->conditions->better;
    finding->verdict = trend->verdict;
    if (trend->verdict == VERDICT_NEW)
        return;
    double factor = unit_factor(track->conditions->unit, finding->row.unit);
    finding->base = (struct number){cost_to_value(trend->level, better) * factor, true};
    finding->change = cost_to_change(track->costs[now] - trend->level, better);
    if (now >= TREND_LEAST_RUNS) {
        finding->low =
            cost_to_change((better == BETTER_HIGHER ? trend->high : trend->low) - trend->level, better);
        finding->high =
            cost_to_change((better == BETTER_HIGHER ? trend->low : trend->high) - trend->level, better);
    }
    if (trend->verdict == VERDICT_INCONCLUSIVE)
        finding->reason =
            arena_printf(arena, "%zu earlier run%s cannot show how noisy it is", now, plural(now));
    else if (trend->verdict != VERDICT_SAME)
        tell_change(arena, finding, track, trend, now);
}

/* A band that is far wider than the threshold would let a real slowdown read `same`. So would any band, on a
 * night when the value has moved by more than the threshold. */
static void doubt_wide_band(struct arena *arena, struct finding *finding, double threshold) {
    if (finding->verdict != VERDICT_SAME || !finding->low.known || !finding->high.known)
        return;
    double least_shown = finding->row.better == BETTER_HIGHER ? -finding->low.value : finding->high.value;
    if (least_shown <= WIDEST_BAND_IN_THRESHOLDS * threshold + ROUNDING &&
        finding_loss(finding) <= threshold + ROUNDING)
        return;
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->reason =
        arena_printf(arena, "too noisy to show a change under %.0f%%, though its threshold is %g%%",
                     100 * least_shown, 100 * threshold);
}

/* What the runs that bind the head say of a series, under the head's revision. */
struct precedent {
    struct row row; /* with the first unit, direction and device that it was given */
    size_t runs;
    bool had_device;  /* it has run on the head's */
    bool accelerated; /* the row's device is known to be no processor */
};

static struct precedent precedent_of(const struct history_context *history, const struct past_series *past,
                                     const struct row *row) {
    struct precedent precedent = {0};
    for (size_t i = 0; i < past->series.count; i++) {
        const struct conditions *conditions = past->series.items[i].conditions;
        precedent.had_device |= text_equal(conditions->device, row->device);
        if (i < past->first_binding || !text_equal(conditions->revision, row->revision))
            continue;
        if (precedent.runs++ == 0)
            precedent.row = point_row(&past->series, &past->series.items[i]);
        if (!precedent.row.better)
            precedent.row.better = conditions->better;
        /* An imported run may name a processor too, but nothing in it says so. */
        bool accelerated =
            conditions->device && !conditions->on_cpu && (conditions->owner || !history->head->jobs.count);
        if (!precedent.row.device || (accelerated && !precedent.accelerated))
            precedent.row.device = conditions->device;
        precedent.accelerated |= accelerated;
    }
    return precedent;
}

/* A pool of mixed machines moves a series between devices. But a device that only other rows have ever
 * reported is no sign of a pool: it may be the fall-back. */
static bool is_of_the_pool(const struct history_context *history, const struct row *row,
                           const struct precedent *precedent) {
    if (precedent->accelerated && record_device_is_cpu(history->head, row->device))
        return false;
    if (precedent->had_device)
        return true;
    if (!past_has_device(&history->past, row->platform, row->device, NULL))
        return false;
    EACH (job, &history->head->jobs)
        if (text_equal(job->host.device, row->device))
            return true;
    return precedent->runs < TREND_LEAST_RUNS ||
           past_has_device(&history->past, row->platform, row->device, precedent->row.device);
}

/* Fails a series that changed what it measures, or where, with no word in the suite. Returns whether it did.
 */
static bool judge_undeclared_change(const struct history_context *history, struct finding *finding,
                                    const struct past_series *past) {
    struct precedent precedent = precedent_of(history, past, &finding->row);
    if (is_of_the_pool(history, &finding->row, &precedent))
        precedent.row.device = finding->row.device;
    return precedent.runs && judge_incomparable(history->arena, finding, &precedent.row);
}

/* Each device has a history of its own. A reader must be told when that could hide a change. */
static void tell_other_conditions(struct arena *arena, struct finding *finding, const struct row *other,
                                  size_t runs_since) {
    const char *why = why_incomparable(arena, other, &finding->row);
    if (finding->verdict == VERDICT_NEW) {
        finding->verdict = VERDICT_INCOMPARABLE;
        finding->reason = why;
    } else if (runs_since < TREND_LEAST_RUNS) {
        finding->reason =
            arena_printf(arena, "%s%s%s, so only the runs that match this one count",
                         finding->reason ? finding->reason : "", finding->reason ? "; " : "", why);
    }
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    const struct history_context *history = context;
    struct row *row = &finding->row;
    const struct past_series *past = map_get(&history->past.by_series, row_series_key(history->arena, row));
    if (!past || judge_undeclared_change(history, finding, past))
        return;
    if (why_no_cost(row)) {
        if (subject->base)
            judge_values(history->arena, finding, subject->base, subject->threshold, subject->threshold,
                         VERDICT_FASTER);
        return;
    }
    struct arena scratch = {0};
    const struct series *series = &past->series;
    struct conditions conditions = {row->unit, row->device, row->driver, row->revision,
                                    .better = row->better};
    struct track track = {.conditions = &conditions};
    struct row other = {0};
    size_t other_at = 0;
    EACH (point, series) {
        struct row earlier = point_row(series, point);
        if (why_no_cost(&earlier))
            continue;
        if (fits(&scratch, series, point, row))
            LIST_PUSH(&scratch, &track, point);
        else
            other = earlier, other_at = track.count;
    }
    size_t runs_since_other = track.count - other_at;
    const struct point newest = {row->value.value, &conditions, &history->head->run, true};
    LIST_PUSH(&scratch, &track, &newest);
    if (track.count > TREND_LOOKBACK) {
        track.items += track.count - TREND_LOOKBACK;
        track.count = TREND_LOOKBACK;
    }
    const struct trend_point *trend = follow(&scratch, &track, subject->threshold);
    tell(history->arena, finding, &track, &trend[track.count - 1], track.count - 1);
    doubt_wide_band(history->arena, finding, subject->threshold);
    if (other.name)
        tell_other_conditions(history->arena, finding, &other, runs_since_other);
    arena_free(&scratch);
}

/* Taking the shared part out would hide a slowdown in code that every kernel uses, so it is only pointed at.
 */
static void note_shared_change(struct judgement *judgement, const struct run_index *head) {
    enum { FEWEST = 8 };
    struct arena *arena = judgement->arena;
    struct map tallies = {.arena = arena};
    struct tally {
        const char *platform;
        size_t compared, worse;
    } *all = ARENA_ARRAY(arena, struct tally, head->count + judgement->count);
    EACH (finding, judgement) {
        const char *platform = finding->row.platform ? finding->row.platform : "";
        map_add(&tallies, platform, &all[tallies.count]);
        struct tally *tally = map_get(&tallies, platform);
        tally->platform = platform;
        tally->compared += finding->change.known;
        tally->worse += finding->verdict == VERDICT_SUSPECT ||
                        (finding->verdict == VERDICT_SLOWER && !finding->already_reported);
    }
    for (const struct tally *tally = all; tally < all + tallies.count; tally++)
        if (tally->compared >= FEWEST && 2 * tally->worse > tally->compared)
            JUDGEMENT_ADD(
                judgement, notes,
                "%zu of %zu series%s%s got worse at once: look at the machine, and at code that they share.",
                tally->worse, tally->compared, *tally->platform ? " on " : "", tally->platform);
}

void judge_history(struct judgement *judgement, const struct run_index *head, const struct timeline *timeline,
                   const struct policy *policy) {
    struct arena *arena = judgement->arena;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    struct history_context history = {arena, head->record, past_of(&lineage, timeline)};
    judgement->baseline = AGAINST_HISTORY;
    match_series(judgement, &lineage, &history.past.expected, policy, judge_series, &history);
    note_shared_change(judgement, head);
}

struct finding *history_replay(struct arena *arena, const struct series *series,
                               const struct policy *policy) {
    struct finding *findings = ARENA_ARRAY(arena, struct finding, series->count);
    bool *judged = ARENA_ARRAY(arena, bool, series->count);
    for (size_t i = 0; i < series->count; i++) {
        findings[i] = (struct finding){.row = point_row(series, &series->items[i]), .verdict = VERDICT_NEW};
        judged[i] = series->items[i].run->trial || why_no_cost(&findings[i].row);
    }
    /* One pass for each set of conditions, of which a series has few. */
    for (size_t last = series->count; last--;) {
        if (judged[last])
            continue;
        struct arena scratch = {0};
        struct track track = {.conditions = series->items[last].conditions};
        EACH (point, series)
            if (!point->run->trial && point <= &series->items[last] &&
                fits(&scratch, series, point, &findings[last].row))
                LIST_PUSH(&scratch, &track, point);
        double threshold = threshold_for(policy, track.conditions->owner, series->name.metric);
        const struct trend_point *trend = follow(&scratch, &track, threshold);
        for (size_t now = 0; now < track.count; now++) {
            size_t i = (size_t)(track.items[now] - series->items);
            const struct conditions *conditions = track.items[now]->conditions;
            if (judged[i] || !text_equal(conditions->device, track.conditions->device) ||
                conditions->better != track.conditions->better ||
                threshold_for(policy, conditions->owner, series->name.metric) != threshold)
                continue;
            tell(arena, &findings[i], &track, &trend[now], now);
            judged[i] = true;
        }
        arena_free(&scratch);
    }
    return findings;
}
