/* The earlier runs, from a store or a file, as a timeline. */
#ifndef KERNLAP_GATE_PAST_RUNS_H
#define KERNLAP_GATE_PAST_RUNS_H

#include "formats/read_options.h"
#include "history/machines.h"
#include "history/timeline.h"
#include "store/store.h"

struct past_source {
    const char *file; /* NULL for the store */
    const struct read_options *options;
    const struct store_address *store;
};

/* What is known of the runs before a head. Start with `{.timeline.arena = arena}`. */
struct past_runs {
    struct timeline timeline;
    struct ledger ledger;
    struct machines machines; /* filled only if it is given an arena */
    bool head_is_stored;
    const char *why_trial; /* set if its place among them has made the head a trial */
};

/* Reads as far back as bears on `head`, and gives it the place that it has or would have in the store. If it
 * has no run id yet, it is set to the newest run that is no trial, or to the one that `run` names. */
int past_runs_before(struct past_runs *past, const struct past_source *source, struct record *head,
                     const char *run, struct error *err);

int past_runs_all(struct timeline *timeline, const struct past_source *source, struct error *err);

#endif
