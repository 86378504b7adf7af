#include "plan/shards.h"

#include <math.h>

#include "base/map.h"
#include "base/quantity.h"
#include "plan/pack.h"
#include "plan/shard_times.h"

/* One platform's units, and how they are divided. */
struct division {
    const struct platform *platform;
    struct units units, skipped;
    int64_t *weights;
    size_t *shard_of, shard_count;
    bool by_variant;
};

/* Room for units, in milliseconds, in a shard that may have to set up every suite among these. */
static int64_t room_for(const struct workload *workload, const struct platform *platform,
                        const struct units *units) {
    double seconds = platform_budget(platform), longest = 0;
    EACH (unit, units)
        if (starts_suite(units, unit))
            seconds -= fixture_of(&workload->fixtures, &unit->key)->setup_estimate_seconds;
    EACH (unit, units)
        if (unit->estimate_seconds <= seconds)
            longest = fmax(longest, unit->estimate_seconds);
    return llround(work_that_fits(platform, seconds, longest) * 1000);
}

/* The units from `first` to `end`, which are one variant's. */
struct variant {
    size_t first, end;
    int64_t weight;
};

struct variants {
    LIST_OF(struct variant);
};

static struct units units_of(const struct division *division, size_t first, size_t end) {
    return (struct units){division->units.items + first, end - first, 0};
}

/* Those of the suite that starts at `first`. */
static struct variants variants_from(struct arena *arena, const struct division *division, size_t first) {
    const struct units *all = &division->units;
    struct variants variants = {0};
    for (size_t i = first; i < all->count && (i == first || !starts_suite(all, &all->items[i])); i++) {
        if (i == first || !text_equal(all->items[i].key.variant, all->items[i - 1].key.variant))
            LIST_PUSH(arena, &variants, (struct variant){.first = i});
        variants.items[variants.count - 1].end = i + 1;
        variants.items[variants.count - 1].weight += division->weights[i];
    }
    return variants;
}

static void put_variant(struct division *division, const struct variant *variant, size_t shard) {
    for (size_t i = variant->first; i < variant->end; i++)
        division->shard_of[i] = shard;
}

/* Variants that take less than their suite's setup share as few jobs as keep each job measuring for as long
 * as it sets up. If they cannot fill one, they ride with `host`, the shortest other variant. */
static void pool_variants(struct arena *arena, struct division *division, const struct variants *pool,
                          const struct variant *host, int64_t setup, int64_t room) {
    int64_t *weights = ARENA_ARRAY(arena, int64_t, pool->count), total = 0;
    for (size_t i = 0; i < pool->count; i++)
        total += weights[i] = pool->items[i].weight;
    if (host && total < setup && host->weight + total <= room) {
        EACH (variant, pool)
            put_variant(division, variant, division->shard_of[host->first]);
        return;
    }
    const struct packing packing =
        pack_within(arena, weights, pool->count, total > setup ? (size_t)(total / setup) : 1, room);
    for (size_t i = 0; i < pool->count; i++)
        put_variant(division, &pool->items[i], division->shard_count + packing.bin_of[i]);
    division->shard_count += packing.bin_count;
}

static void divide_suite(struct arena *arena, struct division *division, const struct workload *workload,
                         const struct variants *variants) {
    const struct units suite =
        units_of(division, variants->items[0].first, variants->items[variants->count - 1].end);
    const int64_t room = room_for(workload, division->platform, &suite);
    const int64_t setup =
        llround(fixture_of(&workload->fixtures, &suite.items->key)->setup_estimate_seconds * 1000);
    const struct variant *shortest = NULL;
    struct variants pool = {0};
    EACH (variant, variants) {
        if (variant->weight < setup && variant->weight <= room) {
            LIST_PUSH(arena, &pool, *variant);
            continue;
        }
        const size_t count = variant->end - variant->first;
        const struct packing packing = pack_within(arena, division->weights + variant->first, count, 1, room);
        for (size_t i = 0; i < count; i++)
            division->shard_of[variant->first + i] = division->shard_count + packing.bin_of[i];
        division->shard_count += packing.bin_count;
        shortest = !shortest || variant->weight < shortest->weight ? variant : shortest;
    }
    if (pool.count)
        pool_variants(arena, division, &pool, shortest, setup, room);
}

static void divide_by_variant(struct arena *arena, struct division *division,
                              const struct workload *workload) {
    division->by_variant = true;
    for (size_t first = 0; first < division->units.count;) {
        const struct variants variants = variants_from(arena, division, first);
        divide_suite(arena, division, workload, &variants);
        first = variants.items[variants.count - 1].end;
    }
}

static void divide_evenly(struct arena *arena, struct division *division, const struct workload *workload,
                          size_t wanted) {
    struct packing packing = pack_within(arena, division->weights, division->units.count, wanted,
                                         room_for(workload, division->platform, &division->units));
    division->by_variant = false;
    division->shard_of = packing.bin_of;
    division->shard_count = packing.bin_count;
}

static struct division divide(struct arena *arena, const struct workload *workload,
                              const struct platform *platform) {
    struct division division = {.platform = platform};
    EACH (unit, &workload->units)
        if (text_equal(unit->key.platform, platform->name))
            LIST_PUSH(arena, unit->skip ? &division.skipped : &division.units, *unit);
    division.weights = ARENA_ARRAY(arena, int64_t, division.units.count);
    division.shard_of = ARENA_ARRAY(arena, size_t, division.units.count);
    for (size_t i = 0; i < division.units.count; i++)
        division.weights[i] = llround(fmax(division.units.items[i].estimate_seconds * 1000, 1));
    /* A job for each variant would leave most GPUs of a host idle. */
    const int wanted = platform->max_shards ? platform->max_shards
                       : platform->spread   ? (int)fmax(platform->runners, 1)
                                            : 0;
    if (wanted)
        divide_evenly(arena, &division, workload,
                      (size_t)fmin(wanted, (double)workload->scheduler.most_jobs));
    else
        divide_by_variant(arena, &division, workload);
    return division;
}

/* A platform whose units are all skipped still has one shard, to carry them. */
static size_t jobs_of(const struct division *division) {
    return (division->shard_count ? division->shard_count : 1) * division->platform->sites.count;
}

/* Gives each platform the fewest shards that hold its work, then deals the spare jobs round in turn. */
static int share_jobs(struct arena *arena, struct division *divisions, const struct workload *workload,
                      struct error *err) {
    size_t count = workload->platforms.count, jobs = 0;
    struct division *tightest = ARENA_ARRAY(arena, struct division, count);
    size_t *granted = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        tightest[i] = divisions[i];
        divide_evenly(arena, &tightest[i], workload, 1);
        if (tightest[i].shard_count > divisions[i].shard_count)
            tightest[i] = divisions[i];
        granted[i] = tightest[i].shard_count;
        jobs += jobs_of(&tightest[i]);
    }
    if (jobs > workload->scheduler.most_jobs)
        return fail_input(err,
                          "the work needs %zu jobs, and %s allows %zu; raise job-limit, or plan a part at a "
                          "time with --platform, --variants or --tags",
                          jobs, workload->scheduler.name, workload->scheduler.most_jobs);
    for (bool dealt = true; dealt;) {
        dealt = false;
        for (size_t i = 0; i < count; i++)
            if (granted[i] < divisions[i].shard_count &&
                jobs + divisions[i].platform->sites.count <= workload->scheduler.most_jobs) {
                granted[i]++;
                jobs += divisions[i].platform->sites.count;
                dealt = true;
            }
    }
    for (size_t i = 0; i < count; i++) {
        if (granted[i] < divisions[i].shard_count)
            divide_evenly(arena, &divisions[i], workload, granted[i]);
        if (divisions[i].shard_count > granted[i])
            divisions[i] = tightest[i];
    }
    return 0;
}

/* Ids become artifact names, so they hold no punctuation and differ by more than case. */
static const char *unique_id(struct arena *arena, struct map *taken, const char *wanted) {
    const char *id = wanted;
    for (int copy = 2; !map_add(taken, id, id); copy++)
        id = arena_printf(arena, "%s-%d", wanted, copy);
    return id;
}

static const char *shard_name(struct arena *arena, const struct division *division, const struct shard *shard,
                              size_t index, bool several_suites) {
    const char *place = text_slug(arena, shard->platform, 30);
    if (shard->node)
        place = arena_printf(arena, "%s-%s", place, text_slug(arena, shard->node, 30));
    if (!division->by_variant || !division->units.count)
        return arena_printf(arena, "%s-%zu", place, index + 1);
    const struct unit_key *key = &shard->units.items[0].key;
    if (several_suites)
        place = arena_printf(arena, "%s-%s", place, text_slug(arena, key->suite, 20));
    bool is_shared = false;
    EACH (unit, &shard->units)
        is_shared |= !unit->skip && !text_equal(unit->key.variant, key->variant);
    return arena_printf(arena, "%s-%s%s", place, text_slug(arena, key->variant, 40),
                        is_shared ? "-and-more" : "");
}

static void add_shards(struct arena *arena, struct shards *shards, struct map *ids,
                       const struct division *division, const struct workload *workload) {
    const struct platform *platform = division->platform;
    size_t count = division->shard_count ? division->shard_count : 1;
    struct shard *made = ARENA_ARRAY(arena, struct shard, count);
    for (size_t i = 0; i < division->units.count; i++)
        LIST_PUSH(arena, &made[division->shard_of[i]].units, division->units.items[i]);
    for (size_t i = 0; i < count; i++)
        shard_set_times(&made[i], workload, platform);
    EACH (unit, &division->skipped) /* they need no runner of their own */
        LIST_PUSH(arena, &made[0].units, *unit);
    EACH (site, &platform->sites)
        for (size_t i = 0; i < count && made[i].units.count; i++) {
            struct shard shard = made[i];
            shard.platform = platform->name;
            shard.node = site->node;
            shard.runs_on = site->runs_on;
            shard.container = platform->container;
            shard.vars = platform->vars;
            shard.spread = platform->spread;
            bool several_suites = workload->fixtures.count > workload->platforms.count;
            shard.id = unique_id(arena, ids, shard_name(arena, division, &shard, i, several_suites));
            LIST_PUSH(arena, shards, shard);
        }
}

int shards_cut(struct arena *arena, struct shards *shards, const struct workload *workload,
               struct error *err) {
    size_t count = workload->platforms.count, jobs = 0;
    struct division *divisions = ARENA_ARRAY(arena, struct division, count);
    for (size_t i = 0; i < count; i++) {
        const struct platform *platform = &workload->platforms.items[i];
        if (platform_budget(platform) <= 0)
            return fail_input(err, "the reserve of platform \"%s\", %s, leaves nothing of a job limit of %s",
                              platform->name, duration_text(arena, platform_reserve(platform)),
                              duration_text(arena, platform->job_limit));
        divisions[i] = divide(arena, workload, platform);
        jobs += jobs_of(&divisions[i]);
    }
    if (jobs > workload->scheduler.most_jobs && share_jobs(arena, divisions, workload, err))
        return -1;
    struct map ids = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        add_shards(arena, shards, &ids, &divisions[i], workload);
    return 0;
}
