#include "history/nominate.h"

#include <math.h>

#include "base/clock.h"
#include "base/quantity.h"

enum {
    MOST_NOMINATED_UNITS = 6, /* on a platform, beside those that history would fail */
    RUNS_BACK = 7,            /* a slowdown may have begun this long before the noise let it show */
    FEWEST_PROCESSES = 8,     /* that a ruling takes */
};

#define NO_ANSWER "its job was lost, or never started"

static struct nomination nomination_of(const struct nominator *nominator, const struct finding *finding,
                                       const struct incident *incident, enum suspicion suspicion,
                                       double threshold) {
    struct suspect suspect = {*incident, suspicion, threshold, .node = finding->outcome->node};
    suspect.incident.id = arena_copy(nominator->arena, incident->id);
    suspect.incident.unit_id = finding->outcome->unit.id;
    /* This is what stands if no answer comes back. */
    suspect.incident.evidence.unfinished = true;
    suspect.incident.evidence.reason = NO_ANSWER;
    suspect.incident.evidence.nights++;
    return (struct nomination){suspect, .unit = &finding->outcome->unit};
}

static const char *why_unmeasurable(const struct nominator *nominator, const struct outcome *outcome) {
    const double seconds = outcome->attempt.seconds;
    if (!nominator->head->commit)
        return "the run names no commit";
    if (FEWEST_PROCESSES * seconds <= nominator->terms.seconds)
        return NULL;
    return arena_printf(nominator->arena, "%d processes of %s do not fit in the %s for confirming",
                        FEWEST_PROCESSES, duration_text(nominator->arena, seconds),
                        duration_text(nominator->arena, nominator->terms.seconds));
}

/* The newest run of a commit, or 0 if the track has none. */
static size_t run_of_commit(const struct track *track, const char *commit) {
    size_t run = track->count - 1;
    while (run && !text_equal(track->items[run]->run->commit, commit))
        run--;
    return run;
}

/* The oldest run whose commit differs from the head's by no change that is already known. Against an older
 * one a known slowdown would be confirmed again, or its fix would hide a new one. */
static size_t oldest_unexplained_run(const struct track *track, const struct slowdowns *slowdowns,
                                     const struct rise *rise) {
    size_t oldest = rise->since > RUNS_BACK ? rise->since - RUNS_BACK : 0;
    EACH (other, slowdowns) {
        const struct evidence *evidence = &other->incident.evidence;
        if (&other->rise == rise || other->incident.kind == INCIDENT_SHIFT ||
            other->incident.state == INCIDENT_ENDED)
            continue;
        size_t known = other->rise.ended ? other->rise.ended : other->rise.since;
        if (!other->rise.ended && evidence->ruling == RULING_CONFIRMED && evidence->range.bad)
            known = run_of_commit(track, evidence->range.bad);
        else if (other->rise.since >= rise->since)
            continue;
        else if (known >= rise->since)
            known = rise->since - 1;
        oldest = known > oldest ? known : oldest;
    }
    return oldest;
}

/* Goes back through the runs at the old level. Two slower ones in a row may be from before a gain. */
static void find_goods(struct arena *arena, struct nomination *nomination, const struct track *track,
                       const struct slowdowns *slowdowns, const struct rise *rise) {
    const struct unit_key *unit = nomination->unit;
    const size_t oldest = oldest_unexplained_run(track, slowdowns, rise);
    const double noise = track->trend.points[rise->since].noise;
    const double allowance =
        fmin(fmax(2 * noise, track_tolerance(track).worse / 2), (rise->after - rise->before) / 2);
    int slower_runs = 0;
    for (size_t after = oldest >= rise->since ? oldest + 1 : rise->since; after > oldest && slower_runs < 2;
         after--) {
        const struct point *point = track->items[after - 1];
        const struct unit_key *owner = point->conditions->owner;
        const bool is_first = nomination->goods.count == 0;
        if (owner ? !unit_succeeds(arena, unit, owner) : !is_first)
            return;
        slower_runs = !is_first && track->costs[after - 1] - rise->before > allowance ? slower_runs + 1 : 0;
        if (!slower_runs && point->run->commit) {
            LIST_PUSH(arena, &nomination->goods, point->run->commit);
            nomination->oldest_good = point->run->date;
        }
    }
}

static bool is_news(const struct nominator *nominator, const struct slowdown *slowdown) {
    const struct incident *incident = &slowdown->incident;
    return incident->kind == INCIDENT_SLOWDOWN && incident->state == INCIDENT_OPEN &&
           run_mark_is(&incident->told, nominator->head) && !incident->evidence.ruling &&
           !incident->evidence.reason;
}

/* The head's commit, unless a second step has come on top of this one. That has its own pairs. */
static const char *bad_commit(const struct nominator *nominator, const struct track *track,
                              const struct slowdowns *slowdowns, const struct slowdown *slowdown) {
    EACH (later, slowdowns)
        if (later->rise.since > slowdown->rise.since && is_news(nominator, later) &&
            track->items[later->rise.since - 1]->run->commit)
            return track->items[later->rise.since - 1]->run->commit;
    return nominator->head->commit;
}

static void nominate_rise(struct nominator *nominator, struct finding *finding, const struct track *track,
                          const struct slowdowns *slowdowns, struct slowdown *slowdown) {
    struct nomination nomination =
        nomination_of(nominator, finding, &slowdown->incident, SUSPICION_RISE, track->threshold);
    const char *obstacle = why_unmeasurable(nominator, finding->outcome);
    if (slowdown->rise.since)
        find_goods(nominator->arena, &nomination, track, slowdowns, &slowdown->rise);
    if (!obstacle && !nomination.goods.count)
        obstacle = "no run before it names a commit that has this unit";
    if (obstacle) {
        slowdown->incident.evidence.reason = obstacle;
        finding_take_evidence(nominator->arena, finding, &slowdown->incident.evidence);
        return;
    }
    nomination.suspect.incident.evidence.range.bad = bad_commit(nominator, track, slowdowns, slowdown);
    nomination.strength = slowdown->rise.after - slowdown->rise.before;
    LIST_PUSH(nominator->arena, nominator, nomination);
}

/* Returns whether the incident's search goes on tonight. */
static bool resume(struct nominator *nominator, const struct finding *finding,
                   const struct incident *incident, double threshold) {
    const bool is_known = incident->evidence.ruling || incident->kind == INCIDENT_BROKEN;
    if (incident->state != INCIDENT_OPEN || !incident->evidence.unfinished ||
        (is_known && !nominator->terms.bisects))
        return false;
    LIST_PUSH(
        nominator->arena, nominator,
        nomination_of(nominator, finding, incident, is_known ? SUSPICION_KNOWN : SUSPICION_RISE, threshold));
    return true;
}

static bool would_be_waived(const struct nominator *nominator, const struct finding *finding,
                            const struct rise *rise) {
    struct finding as_slower = {.row = finding->row,
                                .verdict = VERDICT_SLOWER,
                                .change = cost_to_change(rise->after - rise->before, finding->row.better)};
    if (finding->total_loss.known)
        as_slower.total_loss = finding->total_loss;
    waivers_weigh(nominator->arena, &as_slower, nominator->waivers, date_now());
    return as_slower.verdict == VERDICT_WAIVED;
}

/* For the runs after pairs have settled a level, which the trend has not learnt yet. */
static bool nominate_above(const struct track *track, double level, size_t first_unchecked,
                           struct nominee *nominee) {
    const size_t now = track->count - 1;
    const double threshold = track_tolerance(track).worse, rise = track->costs[now] - level;
    size_t since = track->count;
    while (since > first_unchecked && track->costs[since - 1] - level > threshold)
        since--;
    if (since > now)
        return false;
    *nominee = (struct nominee){since, level, track->costs[now],
                                rise / fmax(track->trend.points[now].noise, threshold)};
    return true;
}

/* Returns whether the newest runs hint at a rise that no incident explains. */
static bool find_hint(const struct track *track, const struct slowdowns *slowdowns, struct rise *rise,
                      double *strength) {
    const size_t now = track->count - 1;
    const double settled = level_settled_by_pairs(slowdowns, now);
    size_t first_unchecked = 0;
    struct nominee nominee;
    EACH (slowdown, slowdowns)
        if (slowdown_is_live(slowdown, now) && slowdown->rise.confirmed >= first_unchecked)
            first_unchecked = slowdown->rise.confirmed + 1;
    if (isfinite(settled) ? !nominate_above(track, settled, first_unchecked, &nominee)
                          : !trend_nominate(&track->trend, track->costs, track->count, first_unchecked,
                                            track_tolerance(track), &nominee))
        return false;
    *rise = (struct rise){nominee.since, now, nominee.before, nominee.after,
                          .recovered_below = (nominee.before + nominee.after) / 2};
    *strength = nominee.strength;
    return true;
}

static void nominate_hint(struct nominator *nominator, const struct finding *finding,
                          const struct track *track, const struct slowdowns *slowdowns) {
    struct rise rise;
    double strength;
    if (!find_hint(track, slowdowns, &rise, &strength) || why_unmeasurable(nominator, finding->outcome) ||
        would_be_waived(nominator, finding, &rise))
        return;
    const struct incident incident = incident_of_rise(nominator->arena, track, &rise);
    struct nomination nomination =
        nomination_of(nominator, finding, &incident, SUSPICION_NOMINEE, track->threshold);
    nomination.strength = strength;
    nomination.suspect.incident.evidence.range.bad = nominator->head->commit;
    find_goods(nominator->arena, &nomination, track, slowdowns, &rise);
    const struct strings *goods = &nomination.goods;
    if (goods->count && !text_equal(goods->items[goods->count - 1], nominator->head->commit))
        LIST_PUSH(nominator->arena, nominator, nomination);
}

void nominate_series(struct nominator *nominator, struct finding *finding, const struct track *track,
                     struct slowdowns *slowdowns) {
    if (nominator->terms.seconds <= 0 || !finding->outcome)
        return;
    EACH (slowdown, slowdowns)
        if (!resume(nominator, finding, &slowdown->incident, track->threshold) &&
            is_news(nominator, slowdown))
            nominate_rise(nominator, finding, track, slowdowns, slowdown);
    nominate_hint(nominator, finding, track, slowdowns);
}

void nominate_break(struct nominator *nominator, const struct finding *finding,
                    const struct incident *incident, bool is_new) {
    struct incident searched = *incident;
    if (is_new)
        searched.evidence = (struct evidence){.range = {incident->last_good.commit, nominator->head->commit},
                                              .unfinished = true};
    const struct commit_range *range = &searched.evidence.range;
    if (nominator->terms.seconds <= 0 || !range->good || text_equal(range->good, range->bad) ||
        why_unmeasurable(nominator, finding->outcome) ||
        !resume(nominator, finding, &searched, DEFAULT_THRESHOLD))
        return;
    if (!suspect_take_break(&nominator->items[nominator->count - 1].suspect, finding))
        nominator->count--;
}

static int compare_by_urgency(const void *left, const void *right) {
    const struct nomination *a = left, *b = right;
    int order = COMPARE(a->suspect.suspicion, b->suspect.suspicion);
    order = order ? order : COMPARE(b->strength, a->strength);
    return order ? order : text_compare(a->suspect.incident.id, b->suspect.incident.id);
}

/* A unit's other series come free with its strongest. */
static void drop_weak_nominees(struct nominator *nominator) {
    struct arena *arena = nominator->arena;
    struct map units = {.arena = arena}, counts = {.arena = arena};
    size_t kept = 0;
    EACH (nomination, nominator) {
        const struct suspect *suspect = &nomination->suspect;
        const char *unit = unit_on_node(arena, suspect->incident.unit_id, suspect->node);
        const char *place = unit_on_node(arena, suspect->incident.series.platform, suspect->node);
        map_add(&counts, place, ARENA_NEW(arena, int));
        int *count = map_get(&counts, place);
        if (suspect->suspicion == SUSPICION_NOMINEE && !map_get(&units, unit) &&
            ++*count > MOST_NOMINATED_UNITS)
            continue;
        map_add(&units, unit, unit);
        nominator->items[kept++] = *nomination;
    }
    nominator->count = kept;
}

static int compare_by_reach(const void *left, const void *right) {
    const struct nomination *a = left, *b = right;
    return a->oldest_good != b->oldest_good ? COMPARE(b->oldest_good, a->oldest_good)
                                            : compare_by_urgency(a, b);
}

/* Each good commit costs a build. Those that can go least far back choose first, as far back as they can. */
static void share_good_commits(struct nominator *nominator) {
    struct map chosen = {.arena = nominator->arena};
    LIST_SORT(nominator, compare_by_reach);
    EACH (nomination, nominator) {
        struct commit_range *range = &nomination->suspect.incident.evidence.range;
        EACH (good, &nomination->goods)
            if (map_get(&chosen, *good) && !text_equal(*good, range->bad))
                range->good = *good;
        if (!range->good)
            range->good = nomination->goods.items[nomination->goods.count - 1];
        map_add(&chosen, range->good, range->good);
    }
}

/* A workflow's step may patch the checkout of one job, and the plan does not know of that. */
static void doubt_patched_jobs(struct nominator *nominator, const struct jobs *jobs) {
    EACH (nomination, nominator) {
        struct incident *incident = &nomination->suspect.incident;
        EACH (job, jobs)
            if ((nominator->head->dirty || job->head.dirty) &&
                text_equal(job->platform, incident->series.platform))
                incident->evidence.doubt = "the night ran with changes that are in neither commit";
    }
}

struct suspects nominator_suspects(struct nominator *nominator, const struct jobs *jobs) {
    struct suspects suspects = {0};
    LIST_SORT(nominator, compare_by_urgency);
    drop_weak_nominees(nominator);
    share_good_commits(nominator);
    doubt_patched_jobs(nominator, jobs);
    LIST_SORT(nominator, compare_by_urgency);
    EACH (nomination, nominator)
        LIST_PUSH(nominator->arena, &suspects, nomination->suspect);
    return suspects;
}
