#include "plan/shard_times.h"

#include <math.h>

#include "base/quantity.h"
#include "model/attempt.h"
#include "model/limits.h"

#define DEFAULT_RESERVE_SHARE 0.05

/* Of the job limit, for the user's own steps before the shard. We never see them, and a job that is killed in
 * a slow build leaves nothing to learn from, so this is generous. */
#define EARLIER_STEPS_SHARE 0.5

double platform_reserve(const struct platform *platform) {
    return platform->reserve.known ? platform->reserve.value : DEFAULT_RESERVE_SHARE * platform->job_limit;
}

double platform_budget(const struct platform *platform) {
    return platform->job_limit - platform_reserve(platform);
}

/* A GPU that falls free takes the next unit. At worst the longest unit is the last to start, and runs alone.
 */
static double time_for_work(const struct platform *platform, double work, double longest) {
    return (work - longest) / fmax(platform->gpus, 1) + longest;
}

double work_that_fits(const struct platform *platform, double seconds, double longest) {
    return (seconds - longest) * fmax(platform->gpus, 1) + longest;
}

bool starts_suite(const struct units *units, const struct unit *unit) {
    return unit == units->items || !text_equal(unit[-1].key.suite, unit->key.suite);
}

/* The longest that a shard can take when every limit in it is reached; infinite if something has none. */
static double worst_case(const struct workload *workload, const struct fixture *fixture,
                         const struct unit *unit, bool first_of_suite) {
    const int sides = unit->processes ? SIDE_COUNT : 1;
    const int processes = unit->processes ? workload->most_processes : 1;
    const int builds = unit->processes ? workload->most_builds : 1;
    double health = command_is_set(&fixture->health) ? HEALTH_LIMIT : 0;
    double seconds = unit->timeout_seconds > 0 ? (unit->timeout_seconds + UNIT_OVERHEAD + health) : INFINITY;
    seconds = fmax(seconds * (unit->retries + 1) * processes, unit->estimate_seconds);
    if (first_of_suite && command_is_set(&fixture->setup))
        seconds += fixture->setup_estimate_seconds > 0
                       ? timeout_after(fixture->setup_estimate_seconds) * (fixture->setup_retries + 1)
                       : INFINITY;
    if (first_of_suite)
        seconds += health + VERSION_LIMIT * (double)fixture->versions.count +
                   (command_is_set(&fixture->cleanup) ? CLEANUP_LIMIT * sides : 0);
    return seconds * builds;
}

void shard_set_times(struct shard *shard, const struct workload *workload, const struct platform *platform) {
    double worst = START_ALLOWANCE, work = 0, longest = 0;
    EACH (unit, &shard->units) {
        const struct fixture *fixture = fixture_of(&workload->fixtures, &unit->key);
        bool first = starts_suite(&shard->units, unit);
        if (first) {
            shard->estimate_seconds +=
                time_for_work(platform, work, longest) + fixture->setup_estimate_seconds;
            work = longest = 0;
        }
        work += unit->estimate_seconds;
        longest = fmax(longest, unit->estimate_seconds);
        worst += worst_case(workload, fixture, unit, first);
    }
    shard->estimate_seconds += time_for_work(platform, work, longest);
    shard->budget_seconds = platform_budget(platform);
    shard->deadline_seconds = fmin(ceil(fmax(worst, shard->estimate_seconds)), shard->budget_seconds);
    shard->reserve_seconds = platform_reserve(platform);
    double earlier_steps =
        platform->earlier_steps > 0 ? platform->earlier_steps : EARLIER_STEPS_SHARE * platform->job_limit;
    double job = shard->deadline_seconds + shard->reserve_seconds + earlier_steps;
    shard->timeout_minutes = (int)ceil(fmin(job, platform->job_limit) / MINUTE - 1e-9);
}
