#include "history/track_verdict.h"

#include <math.h>

#include "base/clock.h"

enum { SHORT_COMMIT = 10 };

#define WIDEST_BAND_IN_THRESHOLDS 2.0
#define ROUNDING 1e-6

/* Sets the numbers: a change of cost from `level`, and the band of the point at `now`. */
static void set_numbers(struct finding *finding, const struct track *track, size_t now, double level,
                        double change) {
    const struct trend_point *point = &track->trend.points[now];
    const enum direction better = track->like.better;
    finding->base = track_value(track, level);
    finding->base.value *= unit_factor(track->like.unit, finding->row.unit);
    finding->change = cost_to_change(change, better);
    if (now < TREND_LEAST_RUNS)
        return;
    finding->low =
        cost_to_change((better == BETTER_HIGHER ? point->high : point->low) - point->level, better);
    finding->high =
        cost_to_change((better == BETTER_HIGHER ? point->low : point->high) - point->level, better);
}

static const char *driver_change(struct arena *arena, const struct track *track, size_t since, size_t now) {
    for (size_t i = since ? since : 1; i <= now; i++) {
        const char *before = track->items[i - 1]->conditions->driver,
                   *after = track->items[i]->conditions->driver;
        if (before && after && !text_equal(before, after))
            return arena_printf(arena, "; the driver changed from %s to %s in run %s", before, after,
                                track->items[i]->run->id);
    }
    return "";
}

static const char *commits_between(struct arena *arena, const char *before, const char *after,
                                   const struct run_info *first) {
    if (!before || !after)
        return "";
    if (text_equal(before, after))
        return first->dirty ? "; tracked files differ from the commit's" : "; the commit did not change";
    /* A trial's commit need not come after the other. */
    if (first->trial)
        return arena_printf(arena, "; commit %.*s against %.*s", SHORT_COMMIT, after, SHORT_COMMIT, before);
    return arena_printf(arena, "; commits %.*s..%.*s", SHORT_COMMIT, before, SHORT_COMMIT, after);
}

/* Where a change began. `since` is its place on the track, or 0 if that is before the track's start. */
struct onset {
    struct run_mark last_good, first;
    size_t since;
    bool gradual;
    bool has_culprit; /* which says more than a range of commits */
};

static void set_onset(struct arena *arena, struct finding *finding, const struct track *track,
                      const struct onset *onset, size_t now) {
    const char *when = finding->verdict == VERDICT_SLOWER ? "since this run" : "in this run only";
    if (onset->since != now)
        when = arena_printf(arena, "%s run %s, for %s%zu runs",
                            onset->gradual ? "by degrees, since about" : "since", onset->first.id,
                            onset->since ? "" : "at least ", now - onset->since + 1);
    finding->since = onset->first.id;
    finding->before = onset->last_good.commit;
    finding->after = onset->first.commit;
    const char *commits = onset->has_culprit ? ""
                                             : commits_between(arena, finding->before, finding->after,
                                                               track->items[onset->since]->run);
    finding->reason =
        arena_printf(arena, "%s%s%s", when, commits, driver_change(arena, track, onset->since, now));
}

static void point_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                          size_t now) {
    const struct trend_point *point = &track->trend.points[now];
    finding->verdict = point->verdict;
    if (point->verdict == VERDICT_NEW)
        return;
    set_numbers(finding, track, now, point->level, track->costs[now] - point->level);
    if (point->verdict == VERDICT_INCONCLUSIVE) {
        finding->reason =
            arena_printf(arena, "%zu earlier run%s cannot show how noisy it is", now, plural(now));
    } else if (point->verdict != VERDICT_SAME) {
        const struct onset onset = {run_mark_of(track->items[point->since - 1]->run),
                                    run_mark_of(track->items[point->since]->run), point->since,
                                    .gradual = point->gradual};
        set_onset(arena, finding, track, &onset, now);
    }
}

static bool shows(const struct track *track, const struct slowdown *slowdown, size_t now) {
    if (slowdown->incident.kind == INCIDENT_SHIFT || !slowdown_is_live(slowdown, now))
        return false;
    return slowdown->costs[now] >= slowdown->rise.recovered_below ||
           run_mark_is(&slowdown->incident.told, track->items[now]->run);
}

/* Whether the run is suspect, and not only for a rise that pairs have settled. */
static bool is_suspect(const struct track *track, const struct slowdowns *slowdowns, size_t now) {
    return track->trend.points[now].verdict == VERDICT_SUSPECT &&
           track->costs[now] - level_settled_by_pairs(slowdowns, now) > track_tolerance(track).worse;
}

/* As a fraction, whichever way the metric runs. */
static struct number loss_of(const struct track *track, double cost_change) {
    const struct finding as_finding = {.row = track->like,
                                       .verdict = VERDICT_SLOWER,
                                       .base.known = true,
                                       .change = cost_to_change(cost_change, track->like.better)};
    return (struct number){finding_loss(&as_finding), true};
}

void slowdown_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                      const struct slowdowns *slowdowns, const struct slowdown *slowdown, size_t now) {
    const struct rise *rise = &slowdown->rise;
    const struct incident *incident = &slowdown->incident;
    double lowest_level = rise->before;
    size_t others = 0;
    bool is_newest = true;
    EACH (other, slowdowns)
        if (other != slowdown && shows(track, other, now)) {
            others++;
            is_newest &= other < slowdown;
            lowest_level = fmin(lowest_level, other->rise.before);
        }

    /* What has come on top of a slowdown, or may be about to, is not part of its size. */
    const bool is_topped = !is_newest || is_suspect(track, slowdowns, now);
    const double *costs = slowdown->costs;
    set_numbers(finding, track, now, rise->before, (is_topped ? rise->after : costs[now]) - rise->before);
    /* One slow run must not take a slowdown past its waiver. */
    const double lasting = now > rise->since ? fmin(costs[now - 1], costs[now]) : costs[now];
    finding->lasting_loss = loss_of(track, (is_newest ? lasting : rise->after) - rise->before);
    finding->total_loss = loss_of(track, lasting - lowest_level);

    finding->verdict = VERDICT_SLOWER;
    finding->incident = incident->id;
    set_onset(arena, finding, track,
              &(struct onset){incident->last_good, incident->since, rise->since, rise->gradual,
                              .has_culprit = incident->evidence.culprits.count > 0},
              now);
    if (others)
        finding_add_reason(arena, finding,
                           arena_printf(arena, "%.1f%% worse in all, with %zu other slowdown%s",
                                        100 * finding->total_loss.value, others, plural(others)));
    finding_take_evidence(arena, finding, &incident->evidence);
    finding->already_reported = incident->told.id && !run_mark_is(&incident->told, track->items[now]->run);
    if (finding->already_reported)
        finding_add_reason(arena, finding, "reported before");
}

static void shift_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                          const struct slowdown *shift, size_t now) {
    set_numbers(finding, track, now, shift->rise.before, track->costs[now] - shift->rise.before);
    finding->verdict = VERDICT_SHIFTED;
    finding->incident = shift->incident.id;
    finding->since = shift->incident.since.id;
    finding->reason = arena_printf(arena, "since run %s", finding->since);
    finding_take_evidence(arena, finding, &shift->incident.evidence);
    if (shift->incident.reason)
        finding_add_reason(arena, finding, shift->incident.reason);
}

/* Says that a slowdown seems to be over, and holds the run against the level from before it. The trend's own
 * level may still be the slow one, which would make the fix a large change that reads `same`. */
static void note_return(struct finding *finding, const struct track *track, const struct slowdown *slowdown,
                        size_t now) {
    const struct rise *rise = &slowdown->rise;
    const bool is_recent = slowdown_is_live(slowdown, now) || rise->ended == now;
    if (finding->verdict != VERDICT_SAME || slowdown->incident.kind == INCIDENT_SHIFT || !is_recent ||
        slowdown->costs[now] >= rise->recovered_below)
        return;
    set_numbers(finding, track, now, rise->before, slowdown->costs[now] - rise->before);
    finding->reason =
        rise->ended == now ? "it has recovered" : "back at its old level, so it may have recovered";
}

/* Which of a series' findings is shown: the highest. */
enum urgency {
    URGENCY_NONE,
    URGENCY_WAIVED,
    URGENCY_SUSPECT,
    URGENCY_KNOWN,
    URGENCY_SHIFTED,
    URGENCY_LAPSED,
    URGENCY_NEWS
};

static enum urgency urgency_of(const struct finding *finding) {
    switch (finding->verdict) {
    case VERDICT_SLOWER:
        return !finding->already_reported ? URGENCY_NEWS
               : finding->waiver_lapsed   ? URGENCY_LAPSED
                                          : URGENCY_KNOWN;
    case VERDICT_SUSPECT:
        return URGENCY_SUSPECT;
    case VERDICT_SHIFTED:
        return URGENCY_SHIFTED;
    case VERDICT_WAIVED:
        return URGENCY_WAIVED;
    default:
        return URGENCY_NONE;
    }
}

/* One run may have to tell of two steps, and then blames both. */
static void add_earlier_news(struct arena *arena, struct finding *finding, const struct finding *earlier) {
    const struct culprits later = finding->culprits;
    finding->culprits = (struct culprits){0};
    EACH (culprit, &earlier->culprits)
        LIST_PUSH(arena, &finding->culprits, *culprit);
    EACH (culprit, &later)
        LIST_PUSH(arena, &finding->culprits, *culprit);
    finding->before = earlier->before;
    finding_add_reason(arena, finding,
                       arena_printf(arena, "before that, %.1f%% worse %s", 100 * earlier->lasting_loss.value,
                                    earlier->reason));
}

void track_verdict(struct arena *arena, struct finding *finding, const struct track *track,
                   struct slowdowns *slowdowns, size_t now, const struct waivers *waivers) {
    const struct finding blank = *finding;
    point_verdict(arena, finding, track, now);
    const bool is_worse_again = is_suspect(track, slowdowns, now);
    if (finding->verdict == VERDICT_SUSPECT && !is_worse_again)
        finding->verdict = VERDICT_SAME;
    for (size_t i = slowdowns->count; i-- > 0;)
        note_return(finding, track, &slowdowns->items[i], now);
    EACH (slowdown, slowdowns) {
        struct incident *incident = &slowdown->incident;
        if (!slowdown_is_live(slowdown, now))
            continue;
        struct finding own = blank;
        if (incident->kind == INCIDENT_SHIFT) {
            shift_verdict(arena, &own, track, slowdown, now);
            if (run_mark_is(&incident->confirmed, track->items[now]->run) &&
                urgency_of(&own) >= urgency_of(finding))
                *finding = own;
            continue;
        }
        slowdown_verdict(arena, &own, track, slowdowns, slowdown, now);
        if (waivers)
            waivers_weigh(arena, &own, waivers, date_now());
        incident->state = own.verdict == VERDICT_WAIVED ? INCIDENT_WAIVED : INCIDENT_OPEN;
        if (!shows(track, slowdown, now))
            continue;
        if (urgency_of(&own) == URGENCY_NEWS)
            incident->told = run_mark_of(track->items[now]->run);
        if (urgency_of(&own) == URGENCY_NEWS && urgency_of(finding) == URGENCY_NEWS)
            add_earlier_news(arena, &own, finding);
        if (urgency_of(&own) >= urgency_of(finding))
            *finding = own;
    }
    /* A slowdown's first run often lies above what its pairs then show, and that is no second step. */
    const bool begins_now = text_equal(finding->since, track->items[now]->run->id);
    if (is_worse_again && finding->verdict == VERDICT_SLOWER && !begins_now)
        finding_add_reason(arena, finding, "this run is worse again");
}

void doubt_wide_band(struct arena *arena, struct finding *finding, double threshold) {
    if (finding->verdict != VERDICT_SAME || !finding->low.known || !finding->high.known)
        return;
    double least_shown = finding->row.better == BETTER_HIGHER ? -finding->low.value : finding->high.value;
    if (least_shown <= WIDEST_BAND_IN_THRESHOLDS * threshold + ROUNDING &&
        finding_loss(finding) <= threshold + ROUNDING)
        return;
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding_add_reason(arena, finding,
                       arena_printf(arena,
                                    "too noisy to show a change under %.0f%%, though its threshold is %g%%",
                                    100 * least_shown, 100 * threshold));
}
