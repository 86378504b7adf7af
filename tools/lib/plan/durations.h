/* What recent runs say about how long each unit takes. */
#ifndef KERNLAP_PLAN_DURATIONS_H
#define KERNLAP_PLAN_DURATIONS_H

#include "base/map.h"
#include "model/record.h"

/* Enough that one slow night in ten is not taken for the rule, and few enough to follow a real change. */
enum { RECENT_OBSERVATIONS = 10 };

struct observation {
    double seconds;
    bool complete; /* otherwise it was cut short, and is only a lower bound */
};

struct observations {
    struct observation items[RECENT_OBSERVATIONS]; /* newest first */
    size_t count;
};

struct unit_durations {
    struct unit_key key;
    struct observations nightly, trial;
    enum turn turn;
    bool started; /* in a run read so far */
    size_t nights_unstarted;
    size_t latest_run; /* its newest run that is no trial, counted from 1; 0 if it has none */
    bool lacking;      /* in that run, on any node */
};

/* Start with `{.by_id.arena = arena}`. */
struct durations {
    struct map by_id;
    LIST_OF(struct unit_durations *);
    size_t runs;
    struct map gpus; /* by platform, to an int: the fewest that a job had in the newest run there */
};

/* Makes what these units took under their `renamed-from` names count for them. It comes before any run. */
void durations_follow_renames(struct durations *history, const struct units *units);

/* Runs must arrive newest first. What is kept of them is copied. */
void durations_add(struct durations *history, const struct record *record);

/* NULL if no run read has this revision of the unit. */
struct unit_durations *durations_of_unit(const struct durations *history, const struct unit_key *key);

/* How many devices the platform's jobs had, or 0 if it has had no run. */
int durations_gpus(const struct durations *history, const char *platform);

/* Whether older runs could not change the estimate of any of these units. */
bool durations_is_enough_for(const struct durations *history, const struct units *units);

/* Keeps the units whose latest run did not give all their rows, and those that have never run. */
void durations_keep_lacking(const struct durations *history, struct units *units);

/* A pull request may hang or gut a kernel, so trial runs speak only for units that no other run has timed. */
const struct observations *durations_evidence(const struct unit_durations *unit);

#endif
