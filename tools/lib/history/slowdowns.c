#include "history/slowdowns.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

enum {
    LEAST_RECENT_RUNS = 10,
    BASELINE_RUNS = 5, /* before a slowdown: those that its old level was read from */
};

static struct run_mark mark_at(const struct track *track, size_t index) {
    return run_mark_of(track->items[index]->run);
}

struct incident incident_of_rise(struct arena *arena, const struct track *track, const struct rise *rise) {
    uint64_t id = hash_add(HASH_START, row_series_key(arena, &track->like));
    id = hash_add(id, run_key(arena, track->items[rise->since]->run));
    return (struct incident){.id = hash_text(arena, hash_add(id, track->like.device)),
                             .series = track->like,
                             .last_good = mark_at(track, rise->since - 1),
                             .since = mark_at(track, rise->since),
                             .confirmed = mark_at(track, rise->confirmed),
                             .told = mark_at(track, rise->confirmed),
                             .before = track_value(track, rise->before),
                             .after = track_value(track, rise->after),
                             .recovery = track_value(track, rise->recovered_below),
                             .gradual = rise->gradual};
}

static struct slowdown slowdown_of_rise(struct arena *arena, const struct track *track,
                                        const struct rise *rise) {
    return (struct slowdown){incident_of_rise(arena, track, rise), NULL, *rise, track->costs};
}

static int compare_slowdowns(const void *left, const void *right) {
    const struct slowdown *a = left, *b = right;
    int order = COMPARE(a->incident.since.date, b->incident.since.date);
    return order ? order : COMPARE(a->rise.since, b->rise.since);
}

struct slowdowns slowdowns_replayed(struct arena *arena, const struct track *track) {
    struct slowdowns slowdowns = {0};
    EACH (rise, &track->trend)
        LIST_PUSH(arena, &slowdowns, slowdown_of_rise(arena, track, rise));
    LIST_SORT(&slowdowns, compare_slowdowns);
    return slowdowns;
}

static struct rise rise_of_incident(const struct track *track, const struct incident *incident) {
    const char *unit = incident->series.unit;
    const size_t through_confirmed = track_count_before(track, incident->confirmed.date + 1);
    return (struct rise){.since = track_count_before(track, incident->since.date),
                         .confirmed = through_confirmed ? through_confirmed - 1 : 0,
                         .before = track_cost(track, incident->before.value, unit),
                         .after = track_cost(track, incident->after.value, unit),
                         .recovered_below = track_cost(track, incident->recovery.value, unit),
                         .gradual = incident->gradual};
}

/* A machine that has slowed since must neither take a slowdown past its waiver, nor hide its recovery. */
static const double *costs_without_shifts(struct arena *arena, const struct track *track,
                                          const struct incidents *stored, const struct incident *incident) {
    double *costs = NULL;
    EACH (shift, stored) {
        if (shift->kind != INCIDENT_SHIFT || shift->since.date < incident->since.date ||
            incident->kind == INCIDENT_SHIFT)
            continue;
        const struct rise rise = rise_of_incident(track, shift);
        const size_t ended = trend_recovery(track->costs, track->count, &rise);
        if (!costs)
            costs =
                memcpy(ARENA_ARRAY(arena, double, track->count), track->costs, track->count * sizeof *costs);
        for (size_t i = rise.since; i < (ended ? ended : track->count); i++)
            costs[i] -= track->costs[i] >= rise.recovered_below ? rise.after - rise.before : 0;
    }
    return costs ? costs : track->costs;
}

/* A late upload or a discarded run can move the place where a rise seems to begin, so it is known by its
 * levels too. But what begins after an incident was confirmed is always another event. */
static double share_covered(const struct track *track, const struct rise *rise,
                            const struct incident *incident) {
    const struct run_info *first = track->items[rise->since]->run;
    if (run_mark_is(&incident->since, first))
        return 1;
    bool was_over = rise->ended && track->items[rise->ended]->run->date < incident->since.date;
    if (was_over || first->date > incident->confirmed.date)
        return 0;
    const char *unit = incident->series.unit;
    double from = fmax(rise->before, track_cost(track, incident->before.value, unit));
    double to = fmin(rise->after, track_cost(track, incident->after.value, unit));
    return fmax(to - from, 0) / (rise->after - rise->before);
}

static bool is_accounted_for(const struct track *track, const struct rise *rise,
                             const struct incidents *stored) {
    double covered = 0;
    EACH (incident, stored)
        covered += share_covered(track, rise, incident);
    return covered > 0.5;
}

/* Whether a run that the incident rested on has been discarded, and the rest show no such rise. What
 * pairs have confirmed rests on no run. */
static bool is_withdrawn(const struct track *track, const struct ledger *ledger,
                         const struct slowdown *slowdown) {
    const size_t since = slowdown->rise.since;
    if ((since < TREND_LEAST_RUNS && track->is_cut) || slowdown->incident.evidence.ruling == RULING_CONFIRMED)
        return false;
    EACH (rise, &track->trend)
        if (share_covered(track, rise, &slowdown->incident) > 0)
            return false;
    const int64_t from = since > BASELINE_RUNS ? track->items[since - BASELINE_RUNS]->run->date : 0;
    EACH (discard, &ledger->discards)
        if (discard->run.date >= from && discard->run.date <= slowdown->incident.confirmed.date)
            return true;
    return false;
}

/* The runs decide an incident's state for as long as they can be seen, so that a late upload or an undone
 * discard corrects it. After that, one that was over stays so. */
static void add_stored(struct arena *arena, struct slowdowns *slowdowns, const struct track *track,
                       const struct ledger *ledger, const struct incidents *all,
                       const struct incident *stored) {
    struct slowdown slowdown = {*stored, stored, rise_of_incident(track, stored),
                                costs_without_shifts(arena, track, all, stored)};
    slowdown.rise.ended = trend_recovery(slowdown.costs, track->count, &slowdown.rise);
    const bool is_ahead = stored->confirmed.date > track->items[track->count - 1]->run->date;
    const bool is_out_of_sight = stored->confirmed.date < track->items[0]->run->date;
    if (is_ahead || (is_out_of_sight && !incident_is_live(stored)))
        return;
    if (slowdown.rise.after - slowdown.rise.before <= track_tolerance(track).worse ||
        is_withdrawn(track, ledger, &slowdown))
        slowdown.incident.state = INCIDENT_ENDED;
    else
        slowdown.incident.state = slowdown.rise.ended ? INCIDENT_RECOVERED : INCIDENT_OPEN;
    LIST_PUSH(arena, slowdowns, slowdown);
}

/* The early part of a track that has been cut is judged with less of its past than it was on its day. So a
 * rise there, which the ledger lacks, comes of the cut. */
static bool comes_of_the_cut(const struct track *track, const struct rise *rise) {
    const size_t age = track->count - rise->confirmed;
    return track->is_cut && age > LEAST_RECENT_RUNS && age > track->count / 3;
}

/* Returns the run that told of a rise which the ledger lacks, or a mark with no id. */
static struct run_mark told_without_record(const struct track *track, const struct rise *rise,
                                           const struct watch *watch, bool tells) {
    const size_t head = track->count - 1;
    const struct point *confirming = track->items[rise->confirmed];
    /* Release 0.1 kept no ledger, and failed a slowdown's second run. */
    const size_t second = rise->since + 1;
    if (second < head && track->items[second]->conditions->owner &&
        !track->items[second]->conditions->accounted)
        return mark_at(track, second);
    /* A history that was imported before the gate first saw it is not news, and a trial answers only for what
     * it has confirmed itself. */
    const bool was_imported =
        !confirming->conditions->accounted && (!watch || confirming->run->date <= watch->since);
    if (rise->confirmed < head && (was_imported || !tells))
        return mark_at(track, rise->confirmed);
    return (struct run_mark){0};
}

struct slowdowns slowdowns_of(struct arena *arena, const struct track *track, const struct ledger *ledger,
                              const struct incidents *stored, bool tells) {
    const struct watch *watch = ledger_watch_of(ledger, track->like.suite, track->like.platform);
    struct slowdowns slowdowns = {0};
    EACH (incident, stored)
        add_stored(arena, &slowdowns, track, ledger, stored, incident);
    EACH (rise, &track->trend) {
        if (rise->ended || is_accounted_for(track, rise, stored) || (watch && comes_of_the_cut(track, rise)))
            continue;
        struct slowdown slowdown = slowdown_of_rise(arena, track, rise);
        slowdown.incident.told = told_without_record(track, rise, watch, tells);
        LIST_PUSH(arena, &slowdowns, slowdown);
    }
    LIST_SORT(&slowdowns, compare_slowdowns);
    return slowdowns;
}

bool slowdown_is_live(const struct slowdown *slowdown, size_t now) {
    const struct rise *rise = &slowdown->rise;
    return incident_is_live(&slowdown->incident) && rise->confirmed <= now &&
           (!rise->ended || rise->ended > now);
}

double level_settled_by_pairs(const struct slowdowns *slowdowns, size_t now) {
    double level = -INFINITY;
    EACH (slowdown, slowdowns)
        if (slowdown->incident.evidence.ruling && slowdown_is_live(slowdown, now) &&
            now <= slowdown->rise.confirmed + BASELINE_RUNS)
            level = fmax(level, slowdown->rise.after);
    return level;
}
