#include "history/replay.h"

#include "history/renames.h"
#include "history/track_verdict.h"
#include "judge/competitors.h"

static bool is_gated(const struct series *series, const struct point *point, const struct policy *policy) {
    const struct unit_key *owner = point->conditions->owner;
    return policy_gates(policy, owner, series->name.metric, point->leads) &&
           !unit_has_competitor(owner, &series->name.params);
}

struct replayer {
    struct arena *arena;
    const struct series *series;
    const struct policy *policy;
    struct finding *findings; /* for each point */
    bool *judged;
    struct replay *replay; /* takes the alarms; NULL if they are not wanted */
    struct arena *replay_arena;
};

static void add_alarms(const struct replayer *replayer, const struct track *track,
                       const struct slowdowns *slowdowns, size_t now) {
    const struct point *point = track->items[now];
    EACH (slowdown, slowdowns) {
        const struct rise *rise = &slowdown->rise;
        if (rise->confirmed != now)
            continue;
        size_t end = rise->ended ? rise->ended : track->count;
        while (rise->ended && end > now + 1 && track->costs[end - 1] < rise->recovered_below)
            end--;
        struct alarm alarm = {{.row = point_row(replayer->series, point)},
                              point->run,
                              (int)(end - rise->since),
                              rise->ended != 0};
        slowdown_verdict(replayer->replay_arena, &alarm.finding, track, slowdowns, slowdown, now);
        alarm.finding.incident = NULL;
        LIST_PUSH(replayer->replay_arena, replayer->replay, alarm);
    }
}

static struct track track_up_to(struct arena *arena, const struct series *series, const struct point *last,
                                const struct policy *policy) {
    struct track track = {.like = point_row(series, last),
                          .threshold = threshold_for(policy, last->conditions->owner, series->name.metric)};
    for (const struct point *point = series->items; point <= last; point++)
        if (!point->run->trial && track_takes(arena, series, point, &track.like))
            LIST_PUSH(arena, &track, point);
    return track;
}

/* Judges the point at `last`, and each earlier one that was measured under the same conditions. */
static void replay_track(const struct replayer *replayer, size_t last) {
    const struct series *series = replayer->series;
    const struct policy *policy = replayer->policy;
    struct arena scratch = {0};
    struct track track = track_up_to(&scratch, series, &series->items[last], policy);
    track_follow(&scratch, &track);
    struct slowdowns slowdowns = slowdowns_replayed(replayer->arena, &track);
    for (size_t now = 0; now < track.count; now++) {
        const struct point *point = track.items[now];
        const size_t i = (size_t)(point - series->items);
        if (replayer->judged[i] || !text_equal(point->conditions->device, track.like.device) ||
            point->conditions->better != track.like.better ||
            threshold_for(policy, point->conditions->owner, series->name.metric) != track.threshold)
            continue;
        track_verdict(replayer->arena, &replayer->findings[i], &track, &slowdowns, now, NULL);
        replayer->judged[i] = true;
        if (replayer->replay && track.like.better && is_gated(series, point, policy))
            add_alarms(replayer, &track, &slowdowns, now);
    }
    arena_free(&scratch);
}

static struct finding *replay_series(struct replayer replayer) {
    const struct series *series = replayer.series;
    replayer.findings = ARENA_ARRAY(replayer.arena, struct finding, series->count);
    replayer.judged = ARENA_ARRAY(replayer.arena, bool, series->count);
    for (size_t i = 0; i < series->count; i++) {
        replayer.findings[i] =
            (struct finding){.row = point_row(series, &series->items[i]), .verdict = VERDICT_NEW};
        replayer.judged[i] = series->items[i].run->trial || why_no_cost(&replayer.findings[i].row);
    }
    /* One pass for each set of conditions, of which a series has few. */
    for (size_t last = series->count; last--;)
        if (!replayer.judged[last])
            replay_track(&replayer, last);
    return replayer.findings;
}

struct finding *history_replay(struct arena *arena, const struct series *series,
                               const struct policy *policy) {
    return replay_series((struct replayer){.arena = arena, .series = series, .policy = policy});
}

struct finding history_newest(struct arena *arena, const struct series *series, const struct policy *policy,
                              const struct ledger *ledger, const struct incidents *incidents) {
    const struct point *newest = &series->items[series->count - 1];
    struct finding finding = {.row = point_row(series, newest), .verdict = VERDICT_NEW};
    if (newest->run->trial || why_no_cost(&finding.row))
        return finding;
    struct track track = track_up_to(arena, series, newest, policy);
    track_cut_to_window(&track);
    track_follow(arena, &track);
    struct incidents comparable = {0};
    for (size_t i = 0; incidents && i < incidents->count; i++)
        if (incidents->items[i].kind != INCIDENT_BROKEN &&
            !why_incomparable(arena, &incidents->items[i].series, &finding.row))
            LIST_PUSH(arena, &comparable, incidents->items[i]);
    struct slowdowns slowdowns = slowdowns_of(arena, &track, ledger, &comparable, false);
    track_verdict(arena, &finding, &track, &slowdowns, track.count - 1, NULL);
    doubt_wide_band(arena, &finding, track.threshold);
    competitor_waive(arena, &finding, policy, newest->conditions->owner);
    return finding;
}

static int compare_alarms(const void *left, const void *right) {
    const struct alarm *a = left, *b = right;
    int order = COMPARE(a->run->date, b->run->date);
    order = order ? order : text_compare(a->run->id, b->run->id);
    order = order ? order : COMPARE(finding_loss(&b->finding), finding_loss(&a->finding));
    return order ? order : text_compare(a->finding.row.name, b->finding.row.name);
}

struct replay replay_of(struct arena *arena, const struct timeline *timeline, const struct policy *policy) {
    struct replay replay = {.run_count = timeline->runs.count};
    const struct series_list all = series_across_renames(arena, timeline, FORMER_NAMES_DROPPED);
    EACH (each, &all) {
        const struct series *series = *each;
        struct arena scratch = {0};
        const struct finding *findings = NULL;
        for (size_t i = 0; i < series->count; i++) {
            if (!is_gated(series, &series->items[i], policy))
                continue;
            if (!series->items[i].conditions->better) {
                replay.undirected = &series->name;
                continue;
            }
            if (!findings)
                findings = replay_series(
                    (struct replayer){&scratch, series, policy, .replay = &replay, .replay_arena = arena});
            replay.suspects += findings[i].verdict == VERDICT_SUSPECT;
        }
        replay.series_count += findings != NULL;
        arena_free(&scratch);
    }
    LIST_SORT(&replay, compare_alarms);
    EACH (alarm, &replay)
        replay.failed_runs += alarm == replay.items || alarm[-1].run != alarm->run;
    return replay;
}
