#include "history/replay.h"

#include "history/trend.h"

static bool is_gated(const struct series *series, const struct point *point, const struct policy *policy) {
    const struct unit_key *owner = point->conditions->owner;
    return policy_gates(policy, owner, series->name.metric, point->leads) &&
           !unit_has_competitor(owner, &series->name.params);
}

static struct alarm alarm_at(struct arena *arena, const struct series *series, const struct finding *findings,
                             size_t confirmed) {
    struct alarm alarm = {findings[confirmed], series->items[confirmed].run, 0, false};
    size_t first = confirmed, end = confirmed + 1;
    while (first && !text_equal(series->items[first].run->id, alarm.finding.since))
        first--;
    while (end < series->count && (findings[end].verdict == VERDICT_SLOWER ||
                                   (end + 1 < series->count && findings[end + 1].already_reported)))
        end++;
    alarm.lasted = (int)(end - first);
    alarm.recovered = end < series->count && alarm.lasted < TREND_MEMORY;
    alarm.finding.reason = arena_copy(arena, alarm.finding.reason);
    return alarm;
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
            findings = findings ? findings : history_replay(&scratch, series, policy);
            replay.suspects += findings[i].verdict == VERDICT_SUSPECT;
            if (findings[i].verdict == VERDICT_SLOWER && !findings[i].already_reported)
                LIST_PUSH(arena, &replay, alarm_at(arena, series, findings, i));
        }
        replay.series_count += findings != NULL;
        arena_free(&scratch);
    }
    LIST_SORT(&replay, compare_alarms);
    EACH (alarm, &replay)
        replay.failed_runs += alarm == replay.items || alarm[-1].run != alarm->run;
    return replay;
}
