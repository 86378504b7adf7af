#include "plan/buckets.h"

#include <math.h>

#include "base/quantile.h"
#include "plan/estimate.h"
#include "plan/pack.h"
#include "plan/shards.h"

static double kernel_seconds(const char *kernel, const struct durations *history,
                             const struct strings *platforms) {
    struct arena scratch = {0};
    struct map totals = {.arena = &scratch}, counted = {.arena = &scratch};
    double slowest = 0;
    EACH (unit, history) {
        const struct unit_key *key = &(*unit)->key;
        if (!text_equal(key->variant, kernel) ||
            (platforms->count && !strings_contain(platforms, key->platform)))
            continue;
        if (!map_add(&counted, key->id, key)) /* an older revision */
            continue;
        map_add(&totals, key->platform, ARENA_NEW(&scratch, double));
        double *total = map_get(&totals, key->platform);
        *total += estimate_from(durations_evidence(*unit), 0).seconds;
        slowest = fmax(slowest, *total);
    }
    arena_free(&scratch);
    return slowest;
}

struct strings buckets_deal(struct arena *arena, const struct strings *kernels, size_t runners,
                            const struct durations *history, const struct strings *platforms) {
    size_t count = kernels->count, timed = 0;
    double *seconds = ARENA_ARRAY(arena, double, count), *known = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        seconds[i] = kernel_seconds(kernels->items[i], history, platforms);
        if (seconds[i] > 0)
            known[timed++] = seconds[i];
    }
    sort_numbers(known, timed);
    double usual = timed ? quantile_of_sorted(known, timed, 0.5) : 1;
    int64_t *weights = ARENA_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = llround(ceil(1000 * (seconds[i] > 0 ? seconds[i] : usual)));
    struct packing packing = pack_balanced(arena, weights, count, runners);
    struct strings *members = ARENA_ARRAY(arena, struct strings, packing.bin_count), buckets = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &members[packing.bin_of[i]], kernels->items[i]);
    for (size_t i = 0; i < packing.bin_count; i++)
        LIST_PUSH(arena, &buckets, strings_join(arena, &members[i], ","));
    return buckets;
}
