/* From suites, the checkout and the store's durations to a plan. */
#ifndef KERNLAP_FLOW_PLANNING_H
#define KERNLAP_FLOW_PLANNING_H

#include "plan/advice.h"
#include "store/store.h"
#include "suite/selection.h"

/* The members are compute-matrix's options. Those that are zero have their defaults. */
struct plan_request {
    struct strings suites;
    struct selection selection;
    struct store_address store;
    const char *run;
    const char *setup;  /* a script, in place of every suite's own */
    struct strings env; /* each NAME=VALUE, in place of the suites' own */
    int max_shards;
    double job_limit, earlier_steps;
    bool trial, only_lacking;
    bool is_local; /* it runs as one job on this machine, where estimates hardly matter */

    bool paired;
    int pairs;
    struct number threshold;
    struct strings metrics;
    const char *base_dir;
};

/* The plan is sealed, and not saved. */
int planning_make(struct arena *arena, struct plan *plan, struct advice *advice,
                  const struct plan_request *request, struct error *err);

/* Deals bare names to runners, by what the store says that they take. Each bucket is "A,B". */
int planning_deal(struct arena *arena, struct strings *buckets, struct advice *advice,
                  const struct strings *names, size_t runners, const struct plan_request *request,
                  struct error *err);

#endif
