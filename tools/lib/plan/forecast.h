/* How near a unit or a shard is to its limit. The planner warns by this, and the dashboard shows it. */
#ifndef KERNLAP_PLAN_FORECAST_H
#define KERNLAP_PLAN_FORECAST_H

#include "plan/durations.h"

/* From the most urgent. */
enum outlook { OUTLOOK_OVER, OUTLOOK_TIGHT, OUTLOOK_GROWING, OUTLOOK_FITS };

struct forecast {
    enum outlook outlook;
    double seconds, limit;
    bool by_timeout; /* the limit is the unit's `timeout`, and not the time that a shard has */
    double growth;   /* as estimate_growth gives it */
    double growth_per_run;
};

/* The unit has its estimate. `budget` is what a shard has left after the suite's setup. */
struct forecast unit_forecast(const struct unit *unit, double budget, const struct durations *history);

/* `sum` has the seconds and the growth of all that the shard runs. */
struct forecast shard_forecast(struct forecast sum, double budget);

/* At its recent growth. It is infinite unless the outlook is a warning, and there is growth. */
double forecast_runs_left(const struct forecast *forecast);

#endif
