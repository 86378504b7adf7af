#include "site/capacity.h"

#include <math.h>

#include "judge/run_index.h"
#include "model/json_out.h"
#include "plan/estimate.h"
#include "plan/forecast.h"

/* A timeout is seen coming in recent runs, and 256 shards for years would be too much to load. */
enum { MOST_RUNS = 400 };

static const char *const outlook_names[] = {[OUTLOOK_OVER] = "over",
                                            [OUTLOOK_TIGHT] = "tight",
                                            [OUTLOOK_GROWING] = "growing",
                                            [OUTLOOK_FITS] = "fits"};

struct shard_log {
    const char *shard, *suites;
    struct text entries;
    size_t count;
    double budget;                /* in its newest job */
    struct observations overhead; /* what its jobs took beyond their units, which is mostly setup */
    struct {
        LIST_OF(const struct outcome *);
    } units; /* those that it has now */
};

/* A shard in one run. */
struct run_shard {
    const char *id;
    struct strings suites;
    LIST_OF(const struct outcome *); /* but for those that are skipped */
};

struct run_shards {
    LIST_OF(struct run_shard *);
};

/* Of a job and those that resumed it, the longest says how near the limit was. */
static const struct job *longest_job(const struct record *record, const char *shard) {
    const struct job *longest = NULL;
    EACH (job, &record->jobs)
        if (text_equal(job->shard, shard) && (!longest || job->seconds > longest->seconds))
            longest = job;
    return longest;
}

static struct run_shards shards_of(struct arena *arena, const struct record *record) {
    struct run_shards shards = {0};
    struct map by_id = {.arena = arena};
    const bool as_one = longest_job(record, ALL_SHARDS);
    EACH (outcome, &record->outcomes) {
        const char *id = as_one || !outcome->shard ? ALL_SHARDS : outcome->shard;
        struct run_shard *shard = map_get(&by_id, id);
        if (!shard) {
            shard = ARENA_NEW(arena, struct run_shard);
            shard->id = id;
            map_add(&by_id, id, shard);
            LIST_PUSH(arena, &shards, shard);
        }
        if (outcome->attempt.ending != STATUS_SKIPPED)
            LIST_PUSH(arena, shard, outcome);
        if (!strings_contain(&shard->suites, outcome->unit.suite))
            LIST_PUSH(arena, &shard->suites, outcome->unit.suite);
    }
    return shards;
}

static const char *log_name(struct arena *arena, const struct run_shard *shard) {
    return arena_printf(arena, "%s %s", shard->id, strings_join(arena, &shard->suites, ", "));
}

static struct shard_log *log_for(struct capacity *capacity, struct arena *scratch,
                                 const struct run_shard *shard) {
    struct arena *arena = capacity->by_name.arena;
    struct shard_log *log = map_get(&capacity->by_name, log_name(scratch, shard));
    if (!log) {
        log = ARENA_NEW(arena, struct shard_log);
        *log = (struct shard_log){arena_copy(arena, shard->id),
                                  arena_copy(arena, strings_join(scratch, &shard->suites, ", ")),
                                  .entries.arena = arena};
        map_add(&capacity->by_name, log_name(arena, shard), log);
        LIST_PUSH(arena, capacity, log);
    }
    return log;
}

static bool timed_out(const struct outcome *outcome) {
    return outcome->attempt.ending == STATUS_TIMEOUT && !outcome->attempt.out_of_time;
}

static const char *why_cut_short(const struct run_shard *shard, const struct job *job) {
    if (!job)
        return "no results arrived";
    if (job->stopped)
        return job->stopped;
    EACH (outcome, shard)
        if ((*outcome)->attempt.out_of_time)
            return "the deadline stopped its last unit";
    return NULL;
}

static const char *timeouts_text(struct arena *arena, const struct run_shard *shard) {
    const struct outcome *first = NULL;
    size_t count = 0;
    EACH (outcome, shard)
        if (timed_out(*outcome) && !count++)
            first = *outcome;
    if (!first)
        return NULL;
    return arena_printf(arena, "%s%s timed out", unit_label(arena, &first->unit),
                        count > 1 ? arena_printf(arena, " and %zu more", count - 1) : "");
}

/* As for a unit, only a job in which everything worked says how long the work takes. */
static void note_overhead(struct shard_log *log, const struct run_shard *shard, const struct job *job) {
    double seconds = job->seconds;
    EACH (outcome, shard) {
        if ((*outcome)->result.status != STATUS_OK || (*outcome)->attempt.number > 1)
            return;
        seconds -= (*outcome)->attempt.seconds;
    }
    if (log->overhead.count < RECENT_OBSERVATIONS)
        log->overhead.items[log->overhead.count++] = (struct observation){fmax(seconds, 0), true};
}

static void add_entry(struct capacity *capacity, struct arena *scratch, const struct record *record,
                      const struct run_shard *shard, size_t run_number) {
    struct shard_log *log = log_for(capacity, scratch, shard);
    const struct job *job = longest_job(record, shard->id);
    if (log->count++ >= MOST_RUNS)
        return;
    if (job && log->budget == 0)
        log->budget = job->budget_seconds;
    if (job && !record->run.partial)
        note_overhead(log, shard, job);
    const struct number seconds = {job ? job->seconds : 0, job != NULL};
    const struct number budget = {job ? job->budget_seconds : 0, job != NULL};
    json_put(&log->entries,
             json_pack("[ioooo]", (int)run_number, json_of_rounded(seconds), json_of_rounded(budget),
                       json_of_text(why_cut_short(shard, job)), json_of_text(timeouts_text(scratch, shard))));
}

void capacity_add(struct capacity *capacity, const struct record *record, size_t run_number) {
    struct arena scratch = {0};
    struct units renamed = {0};
    EACH (outcome, &record->outcomes)
        if (outcome->unit.renamed_from.count && !durations_of_unit(&capacity->durations, &outcome->unit))
            LIST_PUSH(&scratch, &renamed, (struct unit){.key = outcome->unit});
    durations_follow_renames(&capacity->durations, &renamed);
    durations_add(&capacity->durations, record);
    const struct run_shards shards = record->run.trial ? (struct run_shards){0} : shards_of(&scratch, record);
    EACH (shard, &shards)
        if ((*shard)->count)
            add_entry(capacity, &scratch, record, *shard, run_number);
    arena_free(&scratch);
}

/* A suite's units on a platform are those of its newest whole run, or else of its newest run. */
static void assign_units(struct arena *arena, const struct capacity *capacity, const struct record *record,
                         const struct ledger *ledger, struct map *runs_by_place) {
    const struct run_shards shards = shards_of(arena, record);
    EACH (shard, &shards) {
        struct shard_log *log = map_get(&capacity->by_name, log_name(arena, *shard));
        EACH (outcome, *shard) {
            const struct row place = outcome_place(*outcome);
            const char *key = place_key(arena, &place);
            map_add(runs_by_place, key, record);
            if (map_get(runs_by_place, key) == record &&
                !ledger_has_retired(ledger, place.suite, place.platform, record->run.date))
                LIST_PUSH(arena, &log->units, *outcome);
        }
    }
}

/* What the planner would make of the unit tonight. */
static struct forecast forecast_of(const struct capacity *capacity, const struct outcome *outcome,
                                   double budget) {
    struct unit unit = {.key = outcome->unit, .timeout_seconds = outcome->unit.declared_timeout};
    estimate_units(&(struct units){&unit, 1, 1}, &capacity->durations);
    return unit_forecast(&unit, budget - outcome->setup_estimate_seconds, &capacity->durations);
}

static json_t *forecast_json(const struct forecast *forecast) {
    return json_pack("{sssososo}", "outlook", outlook_names[forecast->outlook], "seconds",
                     json_of_number(forecast->seconds), "limit", json_of_number(forecast->limit), "runsLeft",
                     json_of_number(forecast_runs_left(forecast)));
}

static json_t *unit_json(struct arena *arena, const struct outcome *outcome,
                         const struct forecast *forecast) {
    json_t *unit = forecast_json(forecast);
    json_object_set_new(unit, "label", json_of_text(unit_label(arena, &outcome->unit)));
    json_object_set_new(unit, "byTimeout", json_boolean(forecast->by_timeout));
    json_object_set_new(unit, "timedOut", json_boolean(timed_out(outcome)));
    return unit;
}

/* Sets the shard's forecast, its longest unit, and the units that are near a limit. */
static void set_forecasts(struct arena *arena, json_t *shard, const struct capacity *capacity,
                          const struct shard_log *log) {
    struct forecast sum = {.growth = estimate_growth(&log->overhead),
                           .growth_per_run = estimate_growth_per_run(&log->overhead)};
    struct map suites = {.arena = arena};
    double setup_seconds = 0, longest_seconds = 0;
    json_t *units = json_array();
    EACH (each, &log->units) {
        const struct outcome *outcome = *each;
        const struct forecast forecast = forecast_of(capacity, outcome, log->budget);
        const struct row place = outcome_place(outcome);
        sum.seconds += forecast.seconds;
        sum.growth += forecast.growth;
        sum.growth_per_run += forecast.growth_per_run;
        if (map_add(&suites, place_key(arena, &place), outcome))
            setup_seconds += outcome->setup_estimate_seconds;
        if (forecast.outlook != OUTLOOK_FITS || timed_out(outcome))
            json_array_append_new(units, unit_json(arena, outcome, &forecast));
        if (forecast.seconds > longest_seconds) {
            longest_seconds = forecast.seconds;
            json_object_set_new(shard, "longest", unit_json(arena, outcome, &forecast));
        }
    }
    sum.seconds += fmax(setup_seconds, estimate_from(&log->overhead, 0).seconds);
    const struct forecast forecast = shard_forecast(sum, log->budget);
    json_object_set_new(shard, "forecast", forecast_json(&forecast));
    json_object_set_new(shard, "units", units);
}

void capacity_write(struct site_folder *site, const struct capacity *capacity, const struct records *latest,
                    const struct ledger *ledger) {
    struct arena scratch = {0};
    struct text out = {.arena = &scratch};
    struct map runs_by_place = {.arena = &scratch};
    for (int partial = 0; partial < 2; partial++)
        EACH (record, latest)
            if (record->run.partial == partial)
                assign_units(&scratch, capacity, record, ledger, &runs_by_place);
    text_add(&out, "[");
    EACH (each, capacity) {
        const struct shard_log *log = *each;
        json_t *shard = json_pack("{sososb}", "name", json_of_text(log->shard), "suites",
                                  json_of_text(log->suites), "current", log->units.count > 0);
        if (log->units.count && log->budget > 0)
            set_forecasts(&scratch, shard, capacity, log);
        text_add(&out, each == capacity->items ? "[" : ",[");
        json_put(&out, shard);
        text_add(&out, arena_printf(&scratch, ",[%s]]", text_string(&log->entries)));
    }
    text_add(&out, "]");
    site_folder_write(site, "capacity", &out);
    arena_free(&scratch);
}
