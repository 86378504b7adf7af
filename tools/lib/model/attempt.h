/* One execution of a unit, and which of several counts. */
#ifndef KERNLAP_MODEL_ATTEMPT_H
#define KERNLAP_MODEL_ATTEMPT_H

#include "model/plan.h"
#include "model/row.h"

/* A paired run measures a unit as base and as head, several times. Any other run has only a head. */
enum side { SIDE_HEAD, SIDE_BASE };
enum { SIDE_COUNT = SIDE_BASE + 1 };

extern const char *const side_names[];

/* What the job's GPUs showed round an attempt. A figure that is unknown is 0. */
struct gpu_notes {
    const char *name;        /* of the one that it was given, in a job that spreads */
    int clock_mhz;           /* the lowest while it ran */
    int temperature;         /* the highest, in degrees Celsius */
    const char *disturbance; /* what may have slowed it */
    const char *repeats;     /* the disturbance of the attempt before, for which this one was made */
};

struct attempt {
    const char *unit; /* its id */
    const char *job;  /* the id of the job that made the attempt */
    enum side side;
    int pair, build; /* both from 1 in a paired run; release 0.1 names no build */
    int number;      /* from 1; 0 if the unit never started, and then `ending` says why */
    int job_attempt; /* the CI job's own count of re-runs */
    int64_t date;
    double seconds;
    enum status ending; /* of the process; its rows may still be wrong or absent */
    bool interrupted;   /* by a signal, the deadline or the runner's death, so it says nothing of the unit */
    bool out_of_time;   /* the shard's deadline stopped it, or came before it */
    const char *reason;
    const char *log, *lines; /* names of files beside the journal */
    struct gpu_notes gpu;
    struct rows rows;
};

struct explained_status {
    enum status status;
    const char *reason;
};

/* Every field but the rows. */
extern const struct schema attempt_schema;

/* If run-shard is killed while a unit with a `format` or `results` runs, its keeper writes all of the unit's
 * rows, as result lines, to a file of this name beside `lines`. */
const char *attempt_rescued_name(struct arena *arena, const char *lines);

/* How many of its lines are `ok`. */
size_t attempt_good_rows(const struct attempt *attempt);

/* Orders attempts by when they were made. */
int attempt_compare(const struct attempt *a, const struct attempt *b);

/* Of two attempts at a unit, in either order, the one that counts: the latest that finished. An interrupted
 * one displaces an earlier one only by having measured more, so a cancelled re-run loses nothing. And of
 * two that both ended badly, the later does not displace one that got further. */
const struct attempt *attempt_that_counts(const struct attempt *a, const struct attempt *b);

#endif
