#include "plan/pair_budget.h"

#include <math.h>

#include "judge/pair_test.h"
#include "plan/shard_times.h"

/* The even number of pairs, from `least` to `most`, that fits. */
static int pairs_within(double seconds, double process_seconds, int least, int most) {
    const double fitting = process_seconds > 0 ? seconds / (SIDE_COUNT * process_seconds) : most;
    return 2 * (int)(fmax(fmin(fitting, most), least) / 2);
}

/* The time for one job's pairs. What is left over is for a second build, and for estimates that are too low.
 */
static double room_of(const struct platform *platform, double setup_seconds) {
    return TIGHT_SHARE * (platform_budget(platform) - setup_seconds);
}

/* Where the number of shards is given, the units share those. Most of them stop early, and leave their time
 * to the rest. */
static int pairs_for_platform(const struct workload *workload, const struct platform *platform, int wanted) {
    if (!platform->max_shards)
        return wanted;
    double process_seconds = 0, setup_seconds = 0;
    EACH (unit, &workload->units)
        if (text_equal(unit->key.platform, platform->name))
            process_seconds += unit->estimate_seconds;
    EACH (fixture, &workload->fixtures)
        if (text_equal(fixture->platform, platform->name))
            setup_seconds += fixture->setup_estimate_seconds;
    return pairs_within(platform->max_shards * room_of(platform, setup_seconds), process_seconds, LEAST_PAIRS,
                        wanted);
}

void pairs_budget(struct workload *workload, const struct paired_plan *paired, int wanted) {
    workload->most_processes = SIDE_COUNT * paired->pairs;
    workload->most_builds = paired_plan_builds(paired);
    EACH (fixture, &workload->fixtures)
        fixture->setup_estimate_seconds *= SIDE_COUNT;
    EACH (platform, &workload->platforms) {
        const int most = pairs_for_platform(workload, platform, wanted);
        EACH (unit, &workload->units) {
            if (!text_equal(unit->key.platform, platform->name))
                continue;
            const double room =
                room_of(platform, fixture_of(&workload->fixtures, &unit->key)->setup_estimate_seconds);
            unit->processes = SIDE_COUNT * pairs_within(room, unit->estimate_seconds, FEWEST_PAIRS, most);
            unit->estimate_seconds *= unit->processes;
        }
    }
}
