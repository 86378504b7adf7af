#include "site/capacity.h"

#include "model/json_out.h"

/* A timeout is seen coming in recent runs, and 256 shards for years would be too much to load. */
enum { MOST_RUNS = 400 };

struct shard_log {
    const char *shard, *suites;
    struct text entries;
    size_t count;
};

/* Of a job and those that resumed it, the longest says how near the limit was. */
static const struct job *longest_job(const struct record *record, const char *shard) {
    const struct job *longest = NULL;
    EACH (job, &record->jobs)
        if (text_equal(job->shard, shard) && (!longest || job->seconds > longest->seconds))
            longest = job;
    return longest;
}

struct planned_shard {
    const char *id;
    struct strings suites;
    bool has_work, cut;
};

static void add_entry(struct arena *arena, struct capacity *capacity, const struct planned_shard *shard,
                      const struct job *job, size_t run_number) {
    struct arena scratch = {0};
    const char *suites = strings_join(&scratch, &shard->suites, ", "),
               *name = arena_printf(&scratch, "%s %s", shard->id, suites);
    struct shard_log *log = map_get(&capacity->by_name, name);
    if (!log) {
        log = ARENA_NEW(arena, struct shard_log);
        *log =
            (struct shard_log){arena_copy(arena, shard->id), arena_copy(arena, suites), {.arena = arena}, 0};
        map_add(&capacity->by_name, arena_copy(arena, name), log);
        LIST_PUSH(arena, capacity, log);
    }
    arena_free(&scratch);
    if (log->count++ >= MOST_RUNS)
        return;
    const char *ending = shard->cut ? "the deadline stopped its last unit" : "";
    if (!job)
        ending = "no results arrived";
    else if (job->stopped)
        ending = job->stopped;
    struct number seconds = {job ? job->seconds : 0, job != NULL};
    struct number budget = {job ? job->budget_seconds : 0, job != NULL};
    json_put(&log->entries, json_pack("[iooo]", (int)run_number, json_of_rounded(seconds),
                                      json_of_rounded(budget), json_of_text(ending)));
}

void capacity_add(struct arena *arena, struct capacity *capacity, const struct record *record,
                  size_t run_number) {
    struct arena scratch = {0};
    struct map by_id = {.arena = &scratch};
    struct planned_shard *shards = ARENA_ARRAY(&scratch, struct planned_shard, record->outcomes.count);
    bool as_one = longest_job(record, ALL_SHARDS);
    capacity->by_name.arena = arena;
    EACH (outcome, &record->outcomes) {
        const char *id = as_one || !outcome->shard ? ALL_SHARDS : outcome->shard;
        map_add(&by_id, id, &shards[by_id.count]);
        struct planned_shard *shard = map_get(&by_id, id);
        shard->id = id;
        shard->has_work |= outcome->attempt.ending != STATUS_SKIPPED;
        shard->cut |= outcome->attempt.out_of_time;
        if (!strings_contain(&shard->suites, outcome->unit.suite))
            LIST_PUSH(&scratch, &shard->suites, outcome->unit.suite);
    }
    for (const struct planned_shard *shard = shards; shard < shards + by_id.count; shard++)
        if (shard->has_work)
            add_entry(arena, capacity, shard, longest_job(record, shard->id), run_number);
    arena_free(&scratch);
}

void capacity_write(struct site_folder *site, const struct capacity *capacity) {
    struct arena scratch = {0};
    struct text out = {.arena = &scratch};
    text_add(&out, "[");
    EACH (log, capacity) {
        text_add(&out, log == capacity->items ? "[" : ",[");
        json_put(&out, json_of_text((*log)->shard));
        json_put(&out, json_of_text((*log)->suites));
        text_add(&out, arena_printf(&scratch, ",[%s]]", text_string(&(*log)->entries)));
    }
    text_add(&out, "]");
    site_folder_write(site, "capacity", &out);
    arena_free(&scratch);
}
