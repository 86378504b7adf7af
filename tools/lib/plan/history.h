/* What recent runs say about how long each unit takes. */
#ifndef KERNLAP_PLAN_HISTORY_H
#define KERNLAP_PLAN_HISTORY_H

#include "base/map.h"
#include "model/record.h"

/* Enough that one slow night in ten is not taken for the rule, and few enough to follow a real change. */
enum { HISTORY_WINDOW = 10 };

struct observation {
    double seconds;
    bool complete; /* otherwise it was cut short, and is only a lower bound */
};

struct observations {
    struct observation items[HISTORY_WINDOW]; /* newest first */
    size_t count;
};

struct unit_history {
    struct unit_key key;
    struct observations nightly, trial;
    enum turn turn;
    bool started; /* in a run read so far */
    size_t nights_unstarted;
    size_t latest_run; /* its newest run that is no trial, counted from 1; 0 if it has none */
    bool lacking;      /* in that run, on any node */
};

/* Start with `{.by_id.arena = arena}`. */
struct history {
    struct map by_id;
    LIST_OF(struct unit_history *);
    size_t runs;
};

/* Runs must arrive newest first. What is kept of them is copied. */
void history_add(struct history *history, const struct record *record);

/* NULL if no run read has this revision of the unit. */
struct unit_history *history_of_unit(const struct history *history, const struct unit_key *key);

/* Whether older runs could not change the estimate of any of these units. */
bool history_is_enough_for(const struct history *history, const struct units *units);

/* Keeps the units whose latest run did not give all their rows, and those that have never run. */
void history_keep_lacking(const struct history *history, struct units *units);

/* A pull request may hang or gut a kernel, so trial runs speak only for units that no other run has timed. */
const struct observations *history_evidence(const struct unit_history *unit);

#endif
