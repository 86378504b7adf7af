#include "model/ledger.h"

#include "base/clock.h"
#include "base/map.h"

/* Far longer than a run can be repeated, or a rise can be taken for news. */
enum { DAYS_KEPT_WHEN_OVER = 400 };

/* One lost job breaks all of its units, and nothing is judged by a break that is over. */
enum { DAYS_KEPT_WHEN_MENDED = 30 };

const struct format ledger_format = {"kernlap-ledger", 1};

static const char *const incident_state_names[] = {"open", "waived", "recovered", "ended", NULL};
static const char *const incident_kind_names[] = {"slowdown", "shift", "broken", NULL};

#define RECORD run_mark
static const struct field run_mark_fields[] = {
    FIELD("id", TEXT, OPTIONAL, id),
    FIELD("commit", TEXT, OPTIONAL, commit),
    FIELD("date", DATE, OPTIONAL, date),
};
static const struct schema run_mark_schema = SCHEMA(run_mark_fields);
#undef RECORD

#define RECORD incident
static const struct field incident_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("suite", TEXT, OPTIONAL, series.suite),
    FIELD("platform", TEXT, OPTIONAL, series.platform),
    FIELD("node", TEXT, OPTIONAL, series.node),
    FIELD("row", TEXT, REQUIRED, series.name),
    FIELD("params", PAIRS, OPTIONAL, series.params),
    FIELD("metric", TEXT, OPTIONAL, series.metric),
    FIELD("unit", TEXT, OPTIONAL, series.unit),
    FIELD_OF("better", CHOICE, OPTIONAL, series.better, direction_names),
    FIELD("device", TEXT, OPTIONAL, series.device),
    FIELD("revision", TEXT, OPTIONAL, series.revision),
    FIELD("unit_id", TEXT, OPTIONAL, unit_id),
    FIELD_OF("kind", CHOICE, ALWAYS, kind, incident_kind_names),
    FIELD_OF("state", CHOICE, REQUIRED, state, incident_state_names),
    FIELD_OF("last_good", OBJECT, OPTIONAL, last_good, &run_mark_schema),
    FIELD_OF("since", OBJECT, REQUIRED, since, &run_mark_schema),
    FIELD_OF("confirmed", OBJECT, REQUIRED, confirmed, &run_mark_schema),
    FIELD_OF("told", OBJECT, OPTIONAL, told, &run_mark_schema),
    FIELD_OF("updated", OBJECT, OPTIONAL, updated, &run_mark_schema),
    FIELD("before", NUMBER, OPTIONAL, before),
    FIELD("after", NUMBER, OPTIONAL, after),
    FIELD("recovery", NUMBER, OPTIONAL, recovery),
    FIELD("gradual", BOOL, OPTIONAL, gradual),
    FIELD("reason", TEXT, OPTIONAL, reason),
    FIELD("rows", STRINGS, OPTIONAL, rows),
    FIELD_OF("evidence", OBJECT, OPTIONAL, evidence, &evidence_schema),
};
const struct schema incident_schema = SCHEMA(incident_fields);
#undef RECORD

#define RECORD watch
static const struct field watch_fields[] = {
    FIELD("suite", TEXT, OPTIONAL, suite),
    FIELD("platform", TEXT, OPTIONAL, platform),
    FIELD("since", DATE, ALWAYS, since),
};
static const struct schema watch_schema = SCHEMA(watch_fields);
#undef RECORD

#define RECORD discard
static const struct field discard_fields[] = {
    FIELD_OF("run", OBJECT, REQUIRED, run, &run_mark_schema),
    FIELD("reason", TEXT, REQUIRED, reason),
};
static const struct schema discard_schema = SCHEMA(discard_fields);
#undef RECORD

#define RECORD retirement
static const struct field retirement_fields[] = {
    FIELD("suite", TEXT, OPTIONAL, suite),
    FIELD("platform", TEXT, OPTIONAL, platform),
    FIELD("date", DATE, REQUIRED, date),
};
static const struct schema retirement_schema = SCHEMA(retirement_fields);
#undef RECORD

#define RECORD ledger
static const struct field ledger_fields[] = {
    FIELD_OF("incidents", LIST, OPTIONAL, incidents, &incident_schema),
    FIELD_OF("watches", LIST, OPTIONAL, watches, &watch_schema),
    FIELD_OF("discards", LIST, OPTIONAL, discards, &discard_schema),
    FIELD_OF("retirements", LIST, OPTIONAL, retirements, &retirement_schema),
    FIELD_OF("notices", LIST, OPTIONAL, notices, &notice_schema),
    FIELD_OF("teller", OBJECT, OPTIONAL, teller, &teller_schema),
};
const struct schema ledger_schema = SCHEMA(ledger_fields);

struct run_mark run_mark_of(const struct run_info *run) {
    return (struct run_mark){run->id, run->commit, run->date};
}

bool run_mark_is(const struct run_mark *mark, const struct run_info *run) {
    return mark->id && text_equal(mark->id, run->id) && text_equal(mark->commit, run->commit);
}

bool incident_is_live(const struct incident *incident) {
    return incident->state == INCIDENT_OPEN || incident->state == INCIDENT_WAIVED;
}

const struct watch *ledger_watch_of(const struct ledger *ledger, const char *suite, const char *platform) {
    EACH (watch, &ledger->watches)
        if (text_equal(watch->suite, suite) && text_equal(watch->platform, platform))
            return watch;
    return NULL;
}

const struct discard *ledger_discard_of(const struct ledger *ledger, const struct run_info *run) {
    EACH (discard, &ledger->discards)
        if (run_mark_is(&discard->run, run))
            return discard;
    return NULL;
}

bool ledger_has_retired(const struct ledger *ledger, const char *suite, const char *platform, int64_t date) {
    EACH (retirement, &ledger->retirements)
        if (retirement->date >= date && (!retirement->suite || text_equal(retirement->suite, suite)) &&
            (!retirement->platform || text_equal(retirement->platform, platform)))
            return true;
    return false;
}

void ledger_correct_dates(struct ledger *ledger, int64_t latest) {
    EACH (incident, &ledger->incidents) {
        struct run_mark *in_order[] = {&incident->last_good, &incident->since, &incident->confirmed,
                                       &incident->updated};
        for (size_t i = 0; i < COUNT_OF(in_order); i++)
            if (in_order[i]->date > latest)
                in_order[i]->date = i ? in_order[i - 1]->date + 1 : 0;
    }
}

static void merge_incident(struct incident *stored, const struct incident *changed) {
    const struct run_mark told = stored->told.id ? stored->told : changed->told;
    if (changed->updated.date >= stored->updated.date)
        *stored = *changed;
    stored->told = told;
}

void ledger_merge(struct arena *arena, struct ledger *ledger, const struct ledger *changes) {
    struct map changed_by_id = {.arena = arena}, stored_ids = {.arena = arena};
    struct incidents merged = {0};
    int64_t newest = 0;
    EACH (incident, &changes->incidents) {
        map_add(&changed_by_id, incident->id, incident);
        newest = incident->updated.date > newest ? incident->updated.date : newest;
    }
    EACH (stored, &ledger->incidents) {
        const struct incident *changed = map_get(&changed_by_id, stored->id);
        map_add(&stored_ids, stored->id, stored);
        if (changed)
            merge_incident(stored, changed);
        const int days = stored->kind == INCIDENT_BROKEN ? DAYS_KEPT_WHEN_MENDED : DAYS_KEPT_WHEN_OVER;
        if (incident_is_live(stored) || newest - stored->updated.date < days * DAY_MILLISECONDS)
            LIST_PUSH(arena, &merged, *stored);
    }
    EACH (incident, &changes->incidents)
        if (map_add(&stored_ids, incident->id, incident))
            LIST_PUSH(arena, &merged, *incident);
    ledger->incidents = merged;
    EACH (watch, &changes->watches)
        if (!ledger_watch_of(ledger, watch->suite, watch->platform))
            LIST_PUSH(arena, &ledger->watches, *watch);
}
