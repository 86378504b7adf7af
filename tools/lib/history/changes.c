#include "history/changes.h"

#include <math.h>

#include "history/hindsight.h"
#include "history/track.h"

struct change_finder {
    struct arena *arena;
    const struct series *series;
    const struct incidents *incidents;
    bool *is_done; /* for each point: the changes that begin at it have been found */
    struct series_changes changes;
};

/* Returns the place of the run on the track, or the track's length if it is not there. */
static size_t place_of(const struct track *track, const struct run_mark *run) {
    size_t place = 0;
    while (place < track->count && !run_mark_is(run, track->items[place]->run))
        place++;
    return place;
}

static bool is_measured(const struct incident *incident) {
    return incident->kind == INCIDENT_SHIFT || incident->evidence.culprits.count;
}

/* The gate may have placed its start a run away from where hindsight does. */
static bool is_about(const struct track *track, const struct incident *incident,
                     const struct level_change *change) {
    const size_t since = place_of(track, &incident->since);
    return change->after > change->before && since < track->count && since >= change->last_before &&
           since <= change->first_after + 1;
}

static double cost_of_incident(const struct incident *incident) {
    const enum direction better = incident->series.better;
    return cost_of(incident->after.value, better) - cost_of(incident->before.value, better);
}

static void add_fitted(struct change_finder *finder, const struct track *track,
                       const struct level_change *fitted) {
    const double cost = fitted->after - fitted->before;
    const enum verdict verdict = cost > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    struct series_change change = {.since = track->items[fitted->since],
                                   .until = fitted->gradual ? track->items[fitted->first_after] : NULL,
                                   .word = track->like.better ? verdict_names[verdict] : "changed",
                                   .size = cost_to_change(cost, track->like.better),
                                   .commits = {track->items[fitted->last_before]->run->commit,
                                               track->items[fitted->first_after]->run->commit}};
    double measured_cost = 0;
    EACH (incident, finder->incidents) {
        if (!is_about(track, incident, fitted))
            continue;
        if (is_measured(incident))
            measured_cost += cost_of_incident(incident);
        else
            change.incident = incident;
    }
    /* A culprit within a long drift does not explain the rest of it. */
    const bool is_overridden = measured_cost > (fitted->gradual ? fabs(cost) / 2 : 0);
    if (!is_overridden && !finder->is_done[change.since - finder->series->items])
        LIST_PUSH(finder->arena, &finder->changes, change);
}

static void add_measured(struct change_finder *finder, const struct track *track,
                         const struct incident *incident) {
    const size_t since = place_of(track, &incident->since);
    if (since == track->count || finder->is_done[track->items[since] - finder->series->items])
        return;
    struct series_change change = {.since = track->items[since],
                                   .word = verdict_names[VERDICT_SHIFTED],
                                   .size =
                                       cost_to_change(cost_of_incident(incident), incident->series.better),
                                   .incident = incident};
    if (incident->kind == INCIDENT_SHIFT) {
        LIST_PUSH(finder->arena, &finder->changes, change);
        return;
    }
    change.word = verdict_names[VERDICT_SLOWER];
    EACH (culprit, &incident->evidence.culprits) {
        change.culprit = culprit;
        change.size = culprit->paired.change;
        change.commits = (struct commit_range){culprit->parent, culprit_commit(culprit)};
        LIST_PUSH(finder->arena, &finder->changes, change);
    }
}

/* The points up to `last` that can be held against it. */
static struct track track_ending_at(struct arena *arena, const struct series *series,
                                    const struct point *last, const struct policy *policy) {
    struct track track = {.items = ARENA_ARRAY(arena, const struct point *, series->count),
                          .like = point_row(series, last),
                          .threshold = threshold_for(policy, last->conditions->owner, series->name.metric),
                          .costs = ARENA_ARRAY(arena, double, series->count)};
    for (const struct point *point = series->items; point <= last; point++)
        if (track_takes(arena, series, point, &track.like)) {
            track.costs[track.count] = track_cost(&track, point->value, point->conditions->unit);
            track.items[track.count++] = point;
        }
    return track;
}

static void follow_track(struct change_finder *finder, const struct point *last,
                         const struct policy *policy) {
    struct arena scratch = {0};
    const struct track track = track_ending_at(&scratch, finder->series, last, policy);
    const struct level_changes fitted =
        hindsight_fit(&scratch, track.costs, track.count, track_tolerance(&track));
    EACH (change, &fitted)
        add_fitted(finder, &track, change);
    EACH (incident, finder->incidents)
        if (is_measured(incident))
            add_measured(finder, &track, incident);
    EACH (point, &track)
        finder->is_done[*point - finder->series->items] = true;
    arena_free(&scratch);
}

static bool has_several_devices(const struct series *series) {
    const char *seen = NULL;
    EACH (point, series) {
        const char *device = point->conditions->device;
        if (seen && device && !text_equal(seen, device))
            return true;
        seen = device ? device : seen;
    }
    return false;
}

static int compare_changes(const void *left, const void *right) {
    const struct series_change *a = left, *b = right;
    int order = COMPARE(a->since, b->since);
    order = order ? order : COMPARE((uintptr_t)a->incident, (uintptr_t)b->incident);
    return order ? order : COMPARE((uintptr_t)a->culprit, (uintptr_t)b->culprit);
}

struct series_changes series_changes_of(struct arena *arena, const struct series *series,
                                        const struct policy *policy, const struct map *incidents_by_series) {
    static const struct incidents none;
    const struct incidents *incidents = map_get(incidents_by_series, row_series_key(arena, &series->name));
    struct change_finder finder = {arena, series, incidents ? incidents : &none,
                                   .is_done = ARENA_ARRAY(arena, bool, series->count)};
    const bool is_pool = has_several_devices(series);
    /* A point that names no device goes with any, so in a pool it must not gather them all on one track. */
    for (size_t last = series->count; last--;) {
        if (finder.is_done[last])
            continue;
        const struct row row = point_row(series, &series->items[last]);
        if (!why_no_cost(&row) && (row.device || !is_pool))
            follow_track(&finder, &series->items[last], policy);
    }
    EACH (change, &finder.changes)
        change->device = is_pool ? change->since->conditions->device : NULL;
    LIST_SORT(&finder.changes, compare_changes);
    return finder.changes;
}

const char *series_change_detail(struct arena *arena, const struct series_change *change) {
    struct strings clauses = {0};
    const struct culprit *culprit = change->culprit;
    if (change->until)
        LIST_PUSH(arena, &clauses, arena_printf(arena, "a drift, until run %s", change->until->run->id));
    if (change->device)
        LIST_PUSH(arena, &clauses, arena_printf(arena, "on %s", change->device));
    if (culprit)
        LIST_PUSH(arena, &clauses,
                  arena_printf(arena, "measured in %d pair%s%s%s", culprit->paired.pairs,
                               plural((size_t)culprit->paired.pairs), culprit->subject ? ": " : "",
                               culprit->subject ? culprit->subject : ""));
    if (change->incident && change->incident->kind == INCIDENT_SHIFT) {
        LIST_PUSH(arena, &clauses, "the machine's, as the old commit became as slow");
        if (change->incident->reason)
            LIST_PUSH(arena, &clauses, change->incident->reason);
    } else if (change->commits.good && text_equal(change->commits.good, change->commits.bad)) {
        LIST_PUSH(arena, &clauses, "the commit did not change");
    }
    return strings_join(arena, &clauses, "; ");
}
