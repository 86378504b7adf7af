#include "plan/forecast.h"

#include <math.h>

#include "model/limits.h"
#include "plan/estimate.h"
#include "plan/shard_times.h"

/* Shards are packed to be full, so they may come nearer to their limit than one unit may. */
#define FULL_SHARE 0.95

/* The two halves of a window lie five runs apart, so this looks about fifteen runs ahead. */
#define GROWTH_HORIZON 3

static enum outlook outlook_by_growth(const struct forecast *forecast) {
    const bool gets_there = forecast->seconds + GROWTH_HORIZON * forecast->growth > forecast->limit;
    return forecast->growth > 0 && gets_there ? OUTLOOK_GROWING : OUTLOOK_FITS;
}

struct forecast unit_forecast(const struct unit *unit, double budget, const struct durations *history) {
    const struct unit_durations *past = durations_of_unit(history, &unit->key);
    const int processes = unit_processes(unit);
    const double seconds = unit->estimate_seconds, timeout = unit->timeout_seconds * processes;
    struct forecast forecast = {.seconds = seconds, .by_timeout = timeout > 0 && timeout < budget};
    if (past) {
        forecast.growth = processes * estimate_growth(durations_evidence(past));
        forecast.growth_per_run = processes * estimate_growth_per_run(durations_evidence(past));
    }
    if (seconds > TIGHT_SHARE * budget) {
        forecast.by_timeout = false;
        forecast.limit = budget;
        forecast.outlook = seconds > budget ? OUTLOOK_OVER : OUTLOOK_TIGHT;
        return forecast;
    }
    forecast.limit = forecast.by_timeout ? timeout : budget;
    const bool is_near = unit->estimate_source == ESTIMATE_DECLARED
                             ? seconds > timeout && seconds != DEFAULT_ESTIMATE * processes
                             : seconds > TIGHT_SHARE * timeout;
    forecast.outlook = forecast.by_timeout && is_near ? OUTLOOK_TIGHT : outlook_by_growth(&forecast);
    return forecast;
}

struct forecast shard_forecast(struct forecast sum, double budget) {
    sum.limit = budget;
    sum.outlook = sum.seconds > budget                ? OUTLOOK_OVER
                  : sum.seconds > FULL_SHARE * budget ? OUTLOOK_TIGHT
                                                      : outlook_by_growth(&sum);
    return sum;
}

double forecast_runs_left(const struct forecast *forecast) {
    if (forecast->outlook == OUTLOOK_FITS || forecast->growth_per_run <= 0)
        return INFINITY;
    return fmax(round((forecast->limit - forecast->seconds) / forecast->growth_per_run), 1);
}
