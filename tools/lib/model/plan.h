/* The plan: suites resolved into shards, commands and expected rows. docs/reference/formats.md describes the
 * file. */
#ifndef KERNLAP_MODEL_PLAN_H
#define KERNLAP_MODEL_PLAN_H

#include "base/pairs.h"
#include "model/run_info.h"

/* A script for bash, or a program and its arguments, or neither. */
struct command {
    const char *script;
    struct strings argv;
};

/* How a written row answers an expected one; see model/row_match.h. */
enum row_matching {
    MATCH_EXACT,
    MATCH_FAMILY, /* "BM_sort/1024" answers "BM_sort" too */
    MATCH_ANY,    /* the same, but if no row does, any will */
};

/* One of a suite's `metrics`. */
struct gated_metric {
    const char *name;
    struct number threshold; /* a fraction; unknown where the unit's counts */
};

struct gated_metrics {
    LIST_OF(struct gated_metric);
};

/* What a unit is and owes. The store keeps this much of it. */
struct unit_key {
    const char *id; /* the same in every plan, and on every node */
    const char *suite, *platform, *variant;
    struct pairs params;
    struct strings rows;
    enum row_matching matching;
    const char *revision;
    struct number threshold; /* a fraction */
    /* The value of each axis that continues the series from before the variant had that axis. */
    struct pairs continues;
    struct pairs same_device;       /* from a device's other names to the one that counts */
    struct gated_metrics metrics;   /* each expected row owes these; empty if its first is gated */
    struct named_lists competitors; /* params, each with the values that mark a competitor's row */
    struct number min_speedup;      /* over the best of those */
    struct strings renamed_from;    /* the variant's earlier names */
    double declared_timeout;        /* the suite's own `timeout` in seconds, or 0 */
};

enum estimate_source { ESTIMATE_DECLARED, ESTIMATE_MEASURED, ESTIMATE_AT_LEAST };

/* Where a unit stands in its shard's order, going by what happened to it last. */
enum turn { TURN_USUAL, TURN_FIRST, TURN_LAST };

#define WALL_TIME_FORMAT "wall-time"

/* Whatever the command writes to $KERNLAP_RESULTS or prints, and if that is nothing known, its own time. */
#define AUTO_FORMAT "auto"
#define WHOLE_TIME_METRIC "wall_time"

/* A suite's `format`, `results` and `format-options`. All are unset for a unit that writes result lines. */
struct unit_output {
    const char *format, *pattern;
    struct named_lists options;
};

struct unit {
    struct unit_key key;
    struct command command;
    struct command profile; /* run on both sides of a culprit, if it is set */
    struct unit_output output;
    struct pairs env; /* with the variant, the platform, the axes and the platform's variables */
    struct strings tags;
    const char *skip;
    int retries;
    int processes;           /* of the pairs that a paired run sets time aside for; 0 in any other */
    double estimate_seconds; /* of them all */
    enum estimate_source estimate_source;
    double timeout_seconds; /* 0: whatever is left of the shard's time */
    enum turn turn;
};

struct units {
    LIST_OF(struct unit);
};

/* The commands round one suite's units on one platform. */
struct fixture {
    const char *suite, *platform;
    struct command setup, health, cleanup;
    double setup_estimate_seconds;
    int setup_retries;
    struct pairs versions; /* names, each with a script that prints that version */
    struct pairs env;
    struct strings secrets; /* names of further variables to mask */
    const char *file;       /* the suite's, as it was named to the planner */
    struct strings carry;   /* paths that older commits take from the head */
    struct strings
        branches; /* patterns for those that have a history of their own; only the planner knows them */
};

struct fixtures {
    LIST_OF(struct fixture);
};

/* In place of a shard's id, it stands for the whole plan. */
#define ALL_SHARDS "all"

struct shard {
    const char *id, *platform;
    const char *node;                /* for a platform with `nodes` */
    const char *runs_on, *container; /* JSON, as a workflow takes them */
    double estimate_seconds, budget_seconds, reserve_seconds, deadline_seconds;
    int timeout_minutes;
    struct pairs vars; /* the platform's, for a workflow's own steps */
    bool spread;       /* its units run on all of its GPUs at once */
    struct units units;
};

struct shards {
    LIST_OF(struct shard);
};

/* How a run measures a base and a head side by side. */
struct paired_plan {
    int pairs;            /* the most for one build of a unit; 0 if the run is not paired */
    int builds;           /* in which a small slowdown must show; see paired_plan_builds */
    double spare_seconds; /* after so long, a build of a suite gets only its planned pairs; 0 for no such
                             limit */
    struct number threshold;
    struct strings metrics; /* those that must be settled, beside the suites' own */
    bool has_base;          /* the base's own suites were read; otherwise it runs the head's commands */
    const char *base_commit;
    const char *base_fault; /* why one of them could not be read */
    struct units base_units;
    struct fixtures base_fixtures;
};

struct plan {
    const char *id;
    struct run_info run;
    int attempt; /* of the workflow, so that re-running all its jobs measures anew and does not resume */
    /* What the command line put in place of the suites' own, which an older commit's suite must get too. */
    struct strings axes;
    const char *setup;
    struct pairs env; /* the same of variables; a run with any is a trial */
    struct fixtures fixtures;
    struct shards shards;
    struct paired_plan paired;
};

extern const struct schema unit_key_schema, plan_schema;
extern const char *const estimate_source_names[];

bool command_is_set(const struct command *command);
int unit_processes(const struct unit *unit);

/* Plans of release 0.1 name no number, and have one build. */
int paired_plan_builds(const struct paired_plan *paired);

const char *unit_id(struct arena *arena, const struct unit_key *key);

/* The id that the unit has when its variant has this name. */
const char *unit_id_as(struct arena *arena, const struct unit_key *key, const char *variant);

/* The metric of this name among the unit's `metrics`, or NULL. The unit may be NULL. */
const struct gated_metric *unit_gated_metric(const struct unit_key *key, const char *name);

/* Whether a row of the unit with these params is a competitor's. The unit may be NULL. With the unit's own
 * params, whether all of its rows are. */
bool unit_has_competitor(const struct unit_key *key, const struct pairs *params);

/* For a reader that keeps each form of a unit once. These hash and copy its `metrics` and `competitors`. */
uint64_t unit_gating_hash(uint64_t hash, const struct unit_key *key);
void unit_copy_gating(struct arena *arena, struct unit_key *to, const struct unit_key *from);

/* "kda shape=B2", for a person. */
const char *unit_label(struct arena *arena, const struct unit_key *key);

/* Whether it is the same unit as one of an earlier suite, but for `renamed-from` and `continues`. */
bool unit_succeeds(struct arena *arena, const struct unit_key *key, const struct unit_key *earlier);

/* Params from before an axis was added, with the value that continues them. Others are returned as they are.
 */
struct pairs unit_continue_params(struct arena *arena, const struct unit_key *key,
                                  const struct pairs *params);

/* A unit's id does not tell the nodes of a fleet apart; this does. `node` may be NULL. */
const char *unit_on_node(struct arena *arena, const char *id, const char *node);

/* NULL if there is none; a plan that loaded has one for each of its units. */
const struct fixture *fixture_of(const struct fixtures *fixtures, const struct unit_key *key);

/* Sets the id from everything but the date, so that results of a changed plan are never taken for its own. */
void plan_seal(struct arena *arena, struct plan *plan);
int plan_save(struct arena *arena, const struct plan *plan, const char *path, struct error *err);

/* Checks what the schema cannot say, and later code relies on. plan_load calls it. */
int plan_check(const struct plan *plan, struct error *err);
int plan_load(struct arena *arena, struct plan *plan, const char *path, struct error *err);

/* The shards that have something to run. A platform may be skipped whole because its runners are down. */
struct shards shards_needing_jobs(struct arena *arena, const struct shards *shards);

#endif
