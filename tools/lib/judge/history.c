#include "judge/history.h"

#include "judge/trend.h"

enum { SHORT_COMMIT = 10 };

/* The points of a series that can be held against each other, with their costs in one unit. */
struct track {
    LIST_OF(const struct point *);
    double *costs;
    const struct conditions *conditions;
};

struct historian {
    struct arena *arena;
    const struct timeline *timeline;
    const struct run_info *head;
    const char *head_key;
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
    finding->already_reported = trend->kind == FOUND_SLOWER && !trend->confirms;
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
    finding->kind = trend->kind;
    if (trend->kind == FOUND_NEW)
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
    if (trend->kind == FOUND_INCONCLUSIVE)
        finding->reason =
            arena_printf(arena, "%zu earlier run%s cannot show how noisy it is", now, plural(now));
    else if (trend->kind != FOUND_SAME)
        tell_change(arena, finding, track, trend, now);
    doubt_direction(finding);
}

static bool is_earlier(const struct historian *historian, const struct run_info *run) {
    const struct run_info *head = historian->head;
    if (run->trial || (!head->undated && !run->undated && run->date > head->date))
        return false;
    return !text_equal(run->id, head->id) || !text_equal(run_key(historian->arena, run), historian->head_key);
}

/* A pool of mixed machines keeps a history for each device. A reader must be told when that hides a change.
 */
static void tell_other_conditions(struct arena *arena, struct finding *finding, const struct row *other,
                                  size_t runs_since) {
    const char *why = why_incomparable(arena, other, &finding->row);
    if (finding->kind == FOUND_NEW) {
        finding->kind = FOUND_INCOMPARABLE;
        finding->reason = why;
    } else if (runs_since < TREND_LEAST_RUNS) {
        finding->reason =
            arena_printf(arena, "%s%s%s, so only the runs that match this one count",
                         finding->reason ? finding->reason : "", finding->reason ? "; " : "", why);
    }
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    const struct historian *historian = context;
    const struct row *row = &finding->row;
    const struct series *series = timeline_find(historian->timeline, row);
    if (!series)
        return;
    if (why_no_cost(row)) {
        if (subject->base)
            judge_values(historian->arena, finding, subject->base, subject->threshold, subject->threshold,
                         FOUND_FASTER);
        return;
    }
    struct arena scratch = {0};
    struct conditions conditions = {row->unit,     row->device, row->driver,
                                    row->revision, row->better, {0, false}};
    struct track track = {.conditions = &conditions};
    struct row other = {0};
    size_t other_at = 0;
    EACH (point, series) {
        struct row earlier = point_row(series, point);
        if (!is_earlier(historian, point->run) || why_no_cost(&earlier))
            continue;
        if (fits(&scratch, series, point, row))
            LIST_PUSH(&scratch, &track, point);
        else
            other = earlier, other_at = track.count;
    }
    size_t runs_since_other = track.count - other_at;
    const struct point newest = {row->value.value, &conditions, historian->head, true};
    LIST_PUSH(&scratch, &track, &newest);
    if (track.count > TREND_LOOKBACK) {
        track.items += track.count - TREND_LOOKBACK;
        track.count = TREND_LOOKBACK;
    }
    const struct trend_point *trend = follow(&scratch, &track, subject->threshold);
    tell(historian->arena, finding, &track, &trend[track.count - 1], track.count - 1);
    if (other.name)
        tell_other_conditions(historian->arena, finding, &other, runs_since_other);
    arena_free(&scratch);
}

static const struct point *last_point(const struct historian *historian, const struct series *series) {
    for (size_t i = series->count; i--;)
        if ((historian->head->partial || !series->items[i].run->partial) &&
            is_earlier(historian, series->items[i].run))
            return &series->items[i];
    return NULL;
}

/* What each of the head's suites had on each of its platforms, in its last run there. A partial run does
 * not speak for a whole one. */
static struct rows previous_rows(const struct historian *historian, const struct sheet *head) {
    struct arena *arena = historian->arena;
    struct map places = sheet_places(arena, head), latest = {.arena = arena};
    struct rows rows = {0};
    EACH (series, historian->timeline) {
        const struct point *point = last_point(historian, *series);
        const char *place = place_key(arena, &(*series)->name);
        const struct run_info **run = map_get(&latest, place);
        if (!point || !map_get(&places, place))
            continue;
        if (!run)
            map_add(&latest, place, run = ARENA_NEW(arena, const struct run_info *));
        if (!*run || point->run->date > (*run)->date)
            *run = point->run;
    }
    for (int leading = 1; leading >= 0; leading--) /* so that a row's first metric stays first */
        EACH (series, historian->timeline) {
            const struct point *point = last_point(historian, *series);
            const struct run_info **run = map_get(&latest, place_key(arena, &(*series)->name));
            if (point && run && point->run == *run && point->leads == leading)
                LIST_PUSH(arena, &rows, point_row(*series, point));
        }
    return rows;
}

/* Taking the shared part out would hide a slowdown in code that every kernel uses, so it is only pointed at.
 */
static void note_shared_change(struct judgement *judgement, const struct sheet *head) {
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
        tally->worse +=
            finding->kind == FOUND_SUSPECT || (finding->kind == FOUND_SLOWER && !finding->already_reported);
    }
    for (const struct tally *tally = all; tally < all + tallies.count; tally++)
        if (tally->compared >= FEWEST && 2 * tally->worse > tally->compared)
            JUDGEMENT_ADD(
                judgement, notes,
                "%zu of %zu series%s%s got worse at once: look at the machine, and at code that they share.",
                tally->worse, tally->compared, *tally->platform ? " on " : "", tally->platform);
}

void judge_history(struct judgement *judgement, const struct sheet *head, const struct timeline *timeline,
                   const struct policy *policy) {
    struct arena *arena = judgement->arena;
    struct historian historian = {arena, timeline, &head->record->run, run_key(arena, &head->record->run)};
    struct sheet previous = sheet_of_rows(arena, previous_rows(&historian, head));
    judgement->baseline = AGAINST_HISTORY;
    match_series(judgement, head, &previous, policy, judge_series, &historian);
    note_shared_change(judgement, head);
}

struct finding *history_replay(struct arena *arena, const struct series *series,
                               const struct policy *policy) {
    struct finding *findings = ARENA_ARRAY(arena, struct finding, series->count);
    bool *judged = ARENA_ARRAY(arena, bool, series->count);
    for (size_t i = 0; i < series->count; i++) {
        findings[i] = (struct finding){.row = point_row(series, &series->items[i]), .kind = FOUND_NEW};
        judged[i] = series->items[i].run->trial || why_no_cost(&findings[i].row);
    }
    /* One pass for each set of conditions, of which a series has few. */
    for (size_t last = series->count; last--;) {
        if (judged[last])
            continue;
        struct track track = {.conditions = series->items[last].conditions};
        EACH (point, series)
            if (!point->run->trial && point <= &series->items[last] &&
                fits(arena, series, point, &findings[last].row))
                LIST_PUSH(arena, &track, point);
        struct number own =
            track.conditions->threshold.known ? track.conditions->threshold : policy->threshold;
        const struct trend_point *trend = follow(arena, &track, own.known ? own.value : DEFAULT_THRESHOLD);
        for (size_t now = 0; now < track.count; now++) {
            size_t i = (size_t)(track.items[now] - series->items);
            const struct conditions *conditions = track.items[now]->conditions;
            if (judged[i] || !text_equal(conditions->device, track.conditions->device) ||
                conditions->better != track.conditions->better ||
                conditions->threshold.value != track.conditions->threshold.value)
                continue;
            tell(arena, &findings[i], &track, &trend[now], now);
            judged[i] = true;
        }
    }
    return findings;
}
