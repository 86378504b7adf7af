#include "notify/story.h"

#include <math.h>

#include "base/hash.h"
#include "judge/run_index.h"
#include "model/finding.h"

struct arranger {
    struct arena *arena;
    struct ledger *ledger;
    const struct map *newest_runs;
    struct map incidents; /* by id */
};

bool story_is_over(const struct story *story) {
    return story->counts[STANDING_OPEN] == 0;
}

static const struct culprit *culprit_named(const struct incident *incident, const char *commit) {
    EACH (culprit, &incident->evidence.culprits)
        if (commit && text_equal(culprit_commit(culprit), commit))
            return culprit;
    return NULL;
}

static enum standing standing_of(const struct arranger *arranger, const struct incident *incident) {
    const struct row *series = &incident->series;
    if (incident->kind == INCIDENT_SHIFT)
        return STANDING_ACQUITTED;
    if (incident->state == INCIDENT_RECOVERED)
        return STANDING_RECOVERED;
    if (incident->state == INCIDENT_WAIVED)
        return STANDING_WAIVED;
    if (incident->state == INCIDENT_ENDED)
        return STANDING_ENDED;
    const int64_t *newest = map_get(arranger->newest_runs, place_key(arranger->arena, series));
    const int64_t last_seen = newest && *newest > incident->updated.date ? *newest : incident->updated.date;
    return ledger_has_retired(arranger->ledger, series->suite, series->platform, last_seen) ? STANDING_RETIRED
                                                                                            : STANDING_OPEN;
}

/* A slowdown is news once a run has failed for it, unless that was before the ledger began. */
static bool is_news(const struct arranger *arranger, const struct incident *incident) {
    if (standing_of(arranger, incident) != STANDING_OPEN)
        return false;
    if (incident->kind == INCIDENT_BROKEN)
        return true;
    const struct watch *watch =
        ledger_watch_of(arranger->ledger, incident->series.suite, incident->series.platform);
    return incident->told.id && !(watch && incident->told.date < watch->since);
}

/* Slowdowns go together by their commits. Where those say nothing, and for broken units, the run decides. */
static const char *onset_of(struct arena *arena, const struct incident *incident) {
    const char *good = incident->last_good.commit, *bad = incident->since.commit;
    const char *run = incident->since.id ? incident->since.id : "";
    if (incident->kind == INCIDENT_BROKEN)
        return arena_printf(arena, "broken since %s", run);
    if (!good || !bad || text_equal(good, bad))
        return arena_printf(arena, "slower since %s", run);
    return arena_printf(arena, "slower in %s..%s", good, bad);
}

static struct notice *notice_with_id(const struct notices *notices, const char *id) {
    EACH (notice, notices)
        if (id && text_equal(notice->id, id))
            return notice;
    return NULL;
}

/* A notice gives up a culprit that a later search has withdrawn, so that it can take the next. */
static void forget_what_is_gone(const struct arranger *arranger) {
    EACH (notice, &arranger->ledger->notices) {
        size_t kept = 0;
        bool is_still_blamed = false;
        EACH (id, &notice->incidents) {
            const struct incident *incident = map_get(&arranger->incidents, *id);
            if (!incident)
                continue;
            notice->incidents.items[kept++] = *id;
            is_still_blamed |= culprit_named(incident, notice->culprit) != NULL;
        }
        notice->incidents.count = kept;
        if (!is_still_blamed)
            notice->culprit = NULL;
    }
}

/* The id cannot be foreseen, so nobody can put its marker in an issue beforehand. */
static struct notice *add_notice(const struct arranger *arranger, const char *onset) {
    struct notices *notices = &arranger->ledger->notices;
    LIST_PUSH(arranger->arena, notices,
              (struct notice){.id = hash_text(arranger->arena, hash_unique()), .onset = onset});
    return &notices->items[notices->count - 1];
}

static void join(struct arena *arena, struct notice *notice, const struct incident *incident) {
    notice->sequel = NULL;
    if (!strings_contain(&notice->incidents, incident->id))
        LIST_PUSH(arena, &notice->incidents, incident->id);
}

static void leave(struct notice *notice, const struct incident *incident, const char *sequel) {
    size_t kept = 0;
    EACH (id, &notice->incidents)
        if (!text_equal(*id, incident->id))
            notice->incidents.items[kept++] = *id;
    if (notice->incidents.count && !kept)
        notice->sequel = sequel;
    notice->incidents.count = kept;
}

/* A new culprit takes over the notice that has been waiting for one. */
static struct notice *notice_for_culprit(const struct arranger *arranger, const struct incident *incident,
                                         const char *commit) {
    const char *onset = onset_of(arranger->arena, incident);
    struct notice *waiting = NULL;
    EACH (notice, &arranger->ledger->notices) {
        if (text_equal(notice->culprit, commit))
            return notice;
        if (notice->culprit || !notice->incidents.count)
            continue;
        if (strings_contain(&notice->incidents, incident->id) ||
            (!waiting && text_equal(notice->onset, onset)))
            waiting = notice;
    }
    struct notice *notice = waiting ? waiting : add_notice(arranger, onset);
    notice->culprit = commit;
    return notice;
}

static void place_by_culprits(const struct arranger *arranger, const struct incident *incident) {
    const char *newest_home = NULL;
    EACH (culprit, &incident->evidence.culprits) {
        struct notice *notice = notice_for_culprit(arranger, incident, culprit_commit(culprit));
        join(arranger->arena, notice, incident);
        newest_home = notice->id;
    }
    EACH (notice, &arranger->ledger->notices)
        if (!culprit_named(incident, notice->culprit))
            leave(notice, incident, newest_home);
}

/* It may join a notice whose culprit has been found for other series: that is most likely its own too. */
static void place_by_onset(const struct arranger *arranger, const struct incident *incident) {
    const struct notices *notices = &arranger->ledger->notices;
    const char *onset = onset_of(arranger->arena, incident);
    struct notice *alike = NULL;
    EACH (notice, notices) {
        if (strings_contain(&notice->incidents, incident->id))
            return;
        if (!alike && text_equal(notice->onset, onset))
            alike = notice->incidents.count ? notice : notice_with_id(notices, notice->sequel);
    }
    join(arranger->arena, alike ? alike : add_notice(arranger, onset), incident);
}

/* One that has lost its incidents to another stays for as long as that does. */
static void drop_empty_notices(const struct arranger *arranger) {
    struct notices *notices = &arranger->ledger->notices, kept = {0};
    EACH (notice, notices)
        if (notice->incidents.count || notice_with_id(notices, notice->sequel))
            LIST_PUSH(arranger->arena, &kept, *notice);
    *notices = kept;
}

static double loss_of(const struct incident *incident) {
    if (!incident->before.known || !incident->after.known)
        return 0;
    const double change = incident->after.value / incident->before.value - 1;
    const double loss = incident->series.better == BETTER_HIGHER ? -change : change;
    return isnan(loss) ? 0 : loss;
}

static int compare_casualties(const void *left, const void *right) {
    const struct casualty *a = left, *b = right;
    int order = COMPARE(b->incident->kind == INCIDENT_BROKEN, a->incident->kind == INCIDENT_BROKEN);
    order = order ? order : COMPARE(b->loss, a->loss);
    order = order ? order : row_compare_names(&a->incident->series, &b->incident->series);
    return order ? order : text_compare(a->incident->id, b->incident->id);
}

static struct story story_of(const struct arranger *arranger, struct notice *notice) {
    struct story story = {.notice = notice,
                          .sequel = notice_with_id(&arranger->ledger->notices, notice->sequel)};
    EACH (id, &notice->incidents) {
        const struct incident *incident = map_get(&arranger->incidents, *id);
        const struct casualty casualty = {incident, culprit_named(incident, notice->culprit),
                                          standing_of(arranger, incident), loss_of(incident)};
        story.counts[casualty.standing]++;
        LIST_PUSH(arranger->arena, &story, casualty);
    }
    LIST_SORT(&story, compare_casualties);
    EACH (casualty, &story)
        if (!story.culprit)
            story.culprit = casualty->culprit;
    return story;
}

struct stories stories_arrange(struct arena *arena, struct ledger *ledger, const struct map *newest_runs) {
    struct arranger arranger = {arena, ledger, newest_runs, .incidents.arena = arena};
    EACH (incident, &ledger->incidents)
        map_add(&arranger.incidents, incident->id, incident);
    forget_what_is_gone(&arranger);
    EACH (incident, &ledger->incidents)
        if (incident->evidence.culprits.count && is_news(&arranger, incident))
            place_by_culprits(&arranger, incident);
    EACH (incident, &ledger->incidents)
        if (!incident->evidence.culprits.count && is_news(&arranger, incident))
            place_by_onset(&arranger, incident);
    drop_empty_notices(&arranger);

    struct stories stories = {0};
    EACH (notice, &ledger->notices)
        LIST_PUSH(arena, &stories, story_of(&arranger, notice));
    return stories;
}

static void file_under(struct arena *arena, struct map *by_key, struct notices *notices, const char *key,
                       const char *culprit, const struct incident *incident) {
    if (map_add(by_key, key, &notices->items[notices->count]))
        notices->items[notices->count++] = (struct notice){.id = key, .culprit = culprit};
    struct notice *notice = map_get(by_key, key);
    LIST_PUSH(arena, &notice->incidents, incident->id);
}

static struct notices notices_of_all(struct arena *arena, const struct ledger *ledger) {
    size_t most = ledger->incidents.count;
    EACH (incident, &ledger->incidents)
        most += incident->evidence.culprits.count;
    struct notices notices = {.items = ARENA_ARRAY(arena, struct notice, most)};
    struct map by_key = {.arena = arena};
    EACH (incident, &ledger->incidents)
        EACH (culprit, &incident->evidence.culprits) {
            const char *commit = culprit_commit(culprit);
            file_under(arena, &by_key, &notices, commit, commit, incident);
            map_add(&by_key, onset_of(arena, incident), map_get(&by_key, commit));
        }
    EACH (incident, &ledger->incidents) {
        const char *onset = onset_of(arena, incident);
        const char *key = incident->kind == INCIDENT_SHIFT ? arena_printf(arena, "shift, %s", onset) : onset;
        if (!incident->evidence.culprits.count)
            file_under(arena, &by_key, &notices, key, NULL, incident);
    }
    return notices;
}

static const char *telling_key(struct arena *arena, const char *incident, const struct notice *notice) {
    return arena_printf(arena, "%s %s", incident, notice->culprit ? notice->culprit : "");
}

struct stories stories_of_all(struct arena *arena, const struct ledger *ledger,
                              const struct map *newest_runs) {
    struct ledger own = *ledger;
    struct arranger arranger = {arena, &own, newest_runs, .incidents.arena = arena};
    struct map told = {.arena = arena}; /* by incident and culprit, and by incident alone */
    EACH (incident, &ledger->incidents)
        map_add(&arranger.incidents, incident->id, incident);
    EACH (notice, &ledger->notices)
        EACH (id, &notice->incidents) {
            map_add(&told, telling_key(arena, *id, notice), notice);
            map_add(&told, *id, notice);
        }
    own.notices = notices_of_all(arena, ledger);
    struct stories stories = {0};
    EACH (notice, &own.notices) {
        EACH (id, &notice->incidents) {
            const struct notice *kept = map_get(&told, telling_key(arena, *id, notice));
            kept = kept ? kept : map_get(&told, *id);
            if (kept && !notice->issue.number) {
                notice->issue = kept->issue;
                notice->credit = kept->credit;
            }
        }
        LIST_PUSH(arena, &stories, story_of(&arranger, notice));
    }
    return stories;
}
