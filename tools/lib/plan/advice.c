#include "plan/advice.h"

#include "base/quantity.h"
#include "model/row.h"
#include "plan/forecast.h"
#include "plan/shard_times.h"

#define WARN(...) LIST_PUSH(arena, &advice->warnings, arena_printf(arena, __VA_ARGS__))

static void advise_unit(struct arena *arena, struct advice *advice, const struct unit *unit, double budget,
                        const struct durations *history) {
    const struct forecast forecast = unit_forecast(unit, budget, history);
    const double seconds = forecast.seconds, limit = forecast.limit;
    const int processes = unit_processes(unit);
    if (forecast.outlook == OUTLOOK_FITS)
        return;
    const char *needs = arena_printf(
        arena, "%s on %s needs %s%s%s", unit_label(arena, &unit->key), unit->key.platform,
        unit->estimate_source == ESTIMATE_AT_LEAST ? "at least " : "", duration_text(arena, seconds),
        processes > 1 ? arena_printf(arena, " for %d pairs", processes / 2) : "");
    if (forecast.outlook == OUTLOOK_OVER)
        WARN("%s, more than the %s that a shard has for it; it gets a shard to itself and will time out "
             "unless you split it along an axis or raise job-limit",
             needs, duration_text(arena, budget));
    else if (forecast.outlook == OUTLOOK_TIGHT && !forecast.by_timeout)
        WARN("%s, %.0f%% of the %s that a shard has for it; split it along an axis or raise job-limit", needs,
             100 * seconds / budget, duration_text(arena, budget));
    else if (forecast.outlook == OUTLOOK_TIGHT)
        WARN("%s, and its timeout is %s; set a longer \"timeout\" unless it hangs", needs,
             duration_text(arena, limit));
    else
        WARN("%s, and its headroom is shrinking: it grew by %s over its last runs, and is heading for its %s "
             "of %s",
             needs, duration_text(arena, forecast.growth), forecast.by_timeout ? "timeout" : "budget",
             duration_text(arena, limit));
}

/* Plays the queue through: each shard in turn takes the runner that is free first. */
static void advise_queue(struct arena *arena, struct advice *advice, const struct shards *shards,
                         size_t runners, const struct scheduler *scheduler) {
    runners = runners < advice->max_parallel ? runners : advice->max_parallel;
    if (!shards->count)
        return;
    double *free_at = ARENA_ARRAY(arena, double, runners), longest = 0;
    struct strings late = {0};
    EACH (shard, shards) {
        size_t first = 0;
        for (size_t i = 1; i < runners; i++)
            first = free_at[i] < free_at[first] ? i : first;
        longest = free_at[first];
        if (longest > scheduler->longest_queue)
            LIST_PUSH(arena, &late, shard->id);
        free_at[first] += shard->estimate_seconds;
    }
    if (late.count)
        WARN("with %zu runner%s for %s, %zu shard%s would queue for up to %s, and %s cancels a job after "
             "%s in the queue (%s); add runners or plan less",
             runners, plural(runners), shards->items[0].platform, late.count, plural(late.count),
             duration_text(arena, longest), scheduler->name, duration_text(arena, scheduler->longest_queue),
             text_shorten(arena, strings_join(arena, &late, ", "), 200));
}

static struct shards shards_at(struct arena *arena, const struct shards *all, const struct platform *platform,
                               const struct site *site) {
    struct shards found = {0};
    EACH (shard, all)
        if (text_equal(shard->platform, platform->name) && text_equal(shard->node, site->node))
            LIST_PUSH(arena, &found, *shard);
    return found;
}

/* Returns how many of the platform's jobs may run at once. */
static size_t advise_shard_count(struct arena *arena, struct advice *advice, const struct platform *platform,
                                 size_t count) {
    const size_t wanted = (size_t)platform->max_shards;
    if (!wanted || count <= wanted)
        return count * platform->sites.count;
    WARN("%zu shard%s of %s cannot hold the work of %s, so there are %zu; max-parallel makes room for %zu at "
         "a time",
         wanted, plural(wanted), duration_text(arena, platform_budget(platform)), platform->name, count,
         wanted * platform->sites.count);
    return wanted * platform->sites.count;
}

/* A lone unit that fills its shard has a warning of its own. */
static void advise_full_shards(struct arena *arena, struct advice *advice, const struct shards *shards) {
    EACH (shard, shards) {
        size_t running = 0;
        EACH (unit, &shard->units)
            running += !unit->skip;
        const struct forecast sum = {.seconds = shard->estimate_seconds};
        if (running > 1 && shard_forecast(sum, shard->budget_seconds).outlook != OUTLOOK_FITS)
            WARN("shard %s needs %s of its %s, so a slow night will cut its last unit; ask for more shards "
                 "with --max-shards, or raise job-limit",
                 shard->id, duration_text(arena, shard->estimate_seconds),
                 duration_text(arena, shard->budget_seconds));
    }
}

struct advice advise(struct arena *arena, const struct workload *workload, const struct shards *shards,
                     const struct durations *history) {
    struct advice advice = {0};
    EACH (platform, &workload->platforms) {
        EACH (unit, &workload->units)
            if (!unit->skip && text_equal(unit->key.platform, platform->name)) {
                double setup = fixture_of(&workload->fixtures, &unit->key)->setup_estimate_seconds;
                advise_unit(arena, &advice, unit, platform_budget(platform) - setup, history);
            }
        advice.max_parallel += advise_shard_count(
            arena, &advice, platform, shards_at(arena, shards, platform, platform->sites.items).count);
    }
    EACH (platform, &workload->platforms)
        EACH (site, &platform->sites) {
            struct shards queue = shards_at(arena, shards, platform, site);
            if (site->node || platform->runners)
                advise_queue(arena, &advice, &queue, site->node ? 1 : (size_t)platform->runners,
                             &workload->scheduler);
        }
    advise_full_shards(arena, &advice, shards);
    return advice;
}
