/* The earlier runs, from a store or a file, as a timeline. */
#ifndef KERNLAP_GATE_PAST_RUNS_H
#define KERNLAP_GATE_PAST_RUNS_H

#include "formats/read_options.h"
#include "history/timeline.h"
#include "store/store.h"

struct past_source {
    const char *file; /* NULL for the store */
    const struct read_options *options;
    const struct store_address *store;
};

/* Reads as far back as bears on `head`. If that has no run id yet, it is set to the newest run that is no
 * trial, or to the one that `run` names. */
int past_runs_before(struct timeline *timeline, const struct past_source *source, struct record *head,
                     const char *run, struct error *err);

int past_runs_all(struct timeline *timeline, const struct past_source *source, struct error *err);

#endif
