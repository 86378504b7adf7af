/* Resolved suites, before they are cut into shards. */
#ifndef KERNLAP_MODEL_WORKLOAD_H
#define KERNLAP_MODEL_WORKLOAD_H

#include "model/plan.h"

/* One place where all of a platform's shards run: the platform's pool, or one node of its fleet. */
struct site {
    const char *node;    /* NULL for the pool */
    const char *runs_on; /* JSON */
};

struct platform {
    const char *name;
    const char *container; /* JSON, or NULL */
    double job_limit;
    double earlier_steps;    /* 0: a share of the job limit */
    struct number reserve;   /* unknown: a share of the job limit */
    int max_shards, runners; /* 0: not given */
    struct pairs vars;
    bool spread;
    int gpus; /* that a job which spreads can count on; 0 if that is not known */
    struct {
        LIST_OF(struct site);
    } sites;
};

/* What the system that runs the jobs allows. */
struct scheduler {
    const char *name;
    size_t most_jobs;
    double longest_queue; /* in seconds; it cancels a job that has waited longer */
};

struct workload {
    struct scheduler scheduler;
    struct {
        LIST_OF(struct platform);
    } platforms; /* by name */
    struct fixtures fixtures;
    struct units units; /* by platform, suite, variant and params, whatever their order in the files */
    int most_processes, most_builds; /* of a unit in one build, and of a side, in a paired run; else 0 */
};

#endif
