#include "history/replay.h"

#include "history/track_verdict.h"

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

/* Judges the point at `last`, and each earlier one that was measured under the same conditions. */
static void replay_track(const struct replayer *replayer, size_t last) {
    const struct series *series = replayer->series;
    const struct policy *policy = replayer->policy;
    struct arena scratch = {0};
    struct track track = {
        .like = replayer->findings[last].row,
        .threshold = threshold_for(policy, series->items[last].conditions->owner, series->name.metric)};
    EACH (point, series)
        if (!point->run->trial && point <= &series->items[last] &&
            track_takes(&scratch, series, point, &track.like))
            LIST_PUSH(&scratch, &track, point);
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

static int compare_alarms(const void *left, const void *right) {
    const struct alarm *a = left, *b = right;
    int order = COMPARE(a->run->date, b->run->date);
    order = order ? order : text_compare(a->run->id, b->run->id);
    order = order ? order : COMPARE(finding_loss(&b->finding), finding_loss(&a->finding));
    return order ? order : text_compare(a->finding.row.name, b->finding.row.name);
}

struct replay replay_of(struct arena *arena, const struct timeline *timeline, const struct policy *policy) {
    struct replay replay = {.run_count = timeline->runs.count};
    EACH (each, timeline) {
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
