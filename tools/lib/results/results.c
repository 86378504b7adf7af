#include "results/results.h"

#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/program.h"
#include "results/journal.h"
#include "results/result_lines.h"

struct sighting {
    struct attempt *attempt;
    const struct journal *journal;
};

/* The attempts at one unit. */
struct sightings {
    LIST_OF(struct sighting);
};

struct loader {
    struct arena *arena;
    struct results *results;
    struct map sightings;   /* by unit and node */
    struct map shards_seen; /* shard ids to a journal of theirs */
    struct map recovered;   /* paths of result files */
    struct jobs jobs;
    const struct job *resumer; /* the job that is about to go on with these results, or NULL */
};

static void take_journal(struct loader *loader, const struct journal *journal) {
    struct results *results = loader->results;
    LIST_PUSH(loader->arena, &loader->jobs, journal->job);
    map_add(&loader->shards_seen, journal->job.shard, journal);
    EACH (attempt, &journal->attempts) {
        if (attempt->date > results->latest_date)
            results->latest_date = attempt->date;
        if (attempt->job_attempt > results->latest_job_attempt)
            results->latest_job_attempt = attempt->job_attempt;
        const char *key = unit_on_node(loader->arena, attempt->unit, journal->job.node);
        struct sightings *list = map_get(&loader->sightings, key);
        if (!list)
            map_add(&loader->sightings, key, list = ARENA_NEW(loader->arena, struct sightings));
        LIST_PUSH(loader->arena, list, (struct sighting){attempt, journal});
    }
}

/* The runner died with the unit, but what the benchmark had written by then is a measurement. */
static void recover_rows(struct loader *loader, const struct sighting *sighting,
                         const struct unit_key *unit) {
    struct attempt *attempt = sighting->attempt;
    attempt->reason = "the job was killed or lost while this unit ran";
    if (!attempt->lines || strchr(attempt->lines, '/'))
        return;
    const char *folder = sighting->journal->folder;
    const char *path = path_join(loader->arena, folder, attempt_rescued_name(loader->arena, attempt->lines));
    if (!file_exists(path))
        path = path_join(loader->arena, folder, attempt->lines);
    /* A file is one attempt's. A forged journal could name a large one a million times. */
    if (map_add(&loader->recovered, path, path))
        attempt->rows = result_lines_read(loader->arena, path, unit).rows;
}

static void place_rows(const struct sighting *sighting, const struct unit_key *unit) {
    const struct job *job = &sighting->journal->job;
    EACH (row, &sighting->attempt->rows) {
        row->suite = unit->suite;
        row->platform = unit->platform;
        row->node = job->node;
        row->revision = unit->revision;
        /* The benchmark knows best what it ran on: it may be a CPU benchmark on a GPU host. */
        row->device = row->device ? row->device : job->host.device;
        if (!row->driver && text_equal(row->device, job->host.device))
            row->driver = job->host.driver;
    }
}

static int compare_sightings(const void *a, const void *b) {
    return attempt_compare(((const struct sighting *)a)->attempt, ((const struct sighting *)b)->attempt);
}

static const char *why_unseen(struct loader *loader, const struct shard *shard) {
    if (!shard->id)
        return "the run has no record of this unit";
    const struct journal *journal = map_get(&loader->shards_seen, shard->id);
    journal = journal ? journal : map_get(&loader->shards_seen, ALL_SHARDS);
    if (journal && journal->job.stopped)
        return arena_printf(loader->arena, "its job broke off: %s", journal->job.stopped);
    if (journal)
        return arena_printf(loader->arena, "the job of shard %s was killed or lost before this unit",
                            shard->id);
    return arena_printf(loader->arena, "no results arrived from shard %s", shard->id);
}

/* The job whose code and options count for this shard: the last that worked on it. */
static const struct job *last_job_of(const struct loader *loader, const struct shard *shard) {
    const struct job *last = NULL;
    if (loader->resumer)
        return loader->resumer;
    EACH (job, &loader->jobs) {
        bool concerns = text_equal(job->shard, shard->id) || text_equal(job->shard, ALL_SHARDS);
        bool later = !last || job->attempt > last->attempt ||
                     (job->attempt == last->attempt && job->date > last->date);
        if (concerns && later)
            last = job;
    }
    return last;
}

/* Of both sides, in the order in which they were made. */
static struct attempts attempts_at(struct loader *loader, const struct shard *shard,
                                   const struct unit *unit) {
    struct attempts attempts = {0};
    struct sightings *list =
        map_get(&loader->sightings, unit_on_node(loader->arena, unit->key.id, shard->node));
    if (!list || unit->skip)
        return attempts;
    EACH (sighting, list) {
        if (sighting->attempt->ending == STATUS_MISSING)
            recover_rows(loader, sighting, &unit->key);
        place_rows(sighting, &unit->key);
    }
    LIST_SORT(list, compare_sightings);
    const struct job *last = last_job_of(loader, shard);
    EACH (sighting, list) {
        const struct job *job = &sighting->journal->job;
        if (last && jobs_differ(job, last)) {
            loader->results->outdated = true;
            continue;
        }
        if (job->off_plan) {
            struct run_info *run = &loader->results->record.run;
            run->trial = true;
            run->commit = job->head.commit;
            run->dirty = job->head.dirty;
        }
        LIST_PUSH(loader->arena, &attempts, *sighting->attempt);
    }
    return attempts;
}

static struct outcome outcome_of(struct loader *loader, const struct plan *plan, const struct shard *shard,
                                 const struct unit *unit) {
    const struct fixture *fixture = fixture_of(&plan->fixtures, &unit->key);
    struct outcome outcome = {.unit = unit->key, .shard = shard->id, .node = shard->node};
    outcome.setup_estimate_seconds = fixture ? fixture->setup_estimate_seconds : 0;
    struct attempts attempts = attempts_at(loader, shard, unit);
    const struct attempt *counted = NULL;
    EACH (attempt, &attempts)
        if (attempt->side == SIDE_HEAD)
            counted = counted ? attempt_that_counts(counted, attempt) : attempt;
    if (unit->processes)
        outcome.pairing = pairing_of(loader->arena, &attempts);
    if (counted)
        outcome.attempt =
            outcome.pairing.count ? pairing_pool(loader->arena, &outcome.pairing, counted) : *counted;
    else
        outcome.attempt = (struct attempt){.unit = unit->key.id,
                                           .ending = unit->skip ? STATUS_SKIPPED : STATUS_MISSING,
                                           .reason = unit->skip ? unit->skip : why_unseen(loader, shard)};
    outcome.result = excuse_competitor(loader->arena, &unit->key, &unit->key.params,
                                       attempt_status(loader->arena, &outcome.attempt, &unit->key));
    return outcome;
}

int results_load(struct arena *arena, struct results *results, const struct plan *plan, const char *folder,
                 const struct job *resumer, struct error *err) {
    *results = (struct results){.record = {.run = plan->run, .release = KERNLAP_VERSION}};
    struct loader loader = {arena, results, {.arena = arena}, {.arena = arena}, {.arena = arena},
                            {0},   resumer};
    struct strings paths = {0};
    if (folder && folder_find(arena, &paths, folder, JOURNAL_NAME, err))
        return -1;
    struct journal *journals = ARENA_ARRAY(arena, struct journal, paths.count), *newest = journals;
    for (size_t i = 0; i < paths.count; i++) {
        if (journal_read(arena, &journals[i], paths.items[i], plan->id, &results->warnings, err))
            return -1;
        newest = journals[i].job.date > newest->job.date ? &journals[i] : newest;
    }
    for (const struct journal *journal = journals; journal < journals + paths.count; journal++) {
        if (journal->job.id && (plan->id || text_equal(journal->run, newest->run)))
            take_journal(&loader, journal);
        else
            results->foreign_journals += journal->plan != NULL;
    }
    record_merge(arena, &results->record, &(struct record){.jobs = loader.jobs}); /* drops copies */
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units)
            LIST_PUSH(arena, &results->record.outcomes, outcome_of(&loader, plan, shard, unit));
    return 0;
}

int results_open(struct arena *arena, struct record *record, const struct plan *plan, const char *folder,
                 struct error *err) {
    struct results results;
    if (folder && !file_exists(folder))
        return fail_input(err, "%s: there is no such folder; if every shard was lost, give an empty one",
                          folder);
    if (results_load(arena, &results, plan, folder, NULL, err))
        return -1;
    say_warnings(&results.warnings);
    if (results.foreign_journals)
        say("note: %s also holds %zu job%s of another plan, which this one does not count", folder,
            results.foreign_journals, plural(results.foreign_journals));
    *record = results.record;
    return 0;
}

int results_open_planned(struct arena *arena, struct record *record, const char *plan_path,
                         const char *folder, struct error *err) {
    struct plan plan;
    return plan_load(arena, &plan, plan_path, err) ? -1 : results_open(arena, record, &plan, folder, err);
}
