/* Which run this is, and what it measured. */
#ifndef KERNLAP_MODEL_RUN_INFO_H
#define KERNLAP_MODEL_RUN_INFO_H

#include <stdint.h>

#include "model/codec.h"

struct run_info {
    const char *id;
    int64_t date;
    bool undated; /* imported without a date: `date` only keeps the order of arrival */
    bool trial;   /* a pull request, a side branch or --trial: kept, but never a baseline */
    bool partial; /* it holds a selection of its suites' units */
    bool dirty;   /* tracked files differed from the commit's */
    const char *commit, *branch, *event, *url;
    int pull_request;      /* its number; 0 if the run is for none */
    const char *discarded; /* why a store hands it out as a trial, though it was stored as none */
};

/* What a workflow says that it was started for. Its steps may check out something else. */
struct run_trigger {
    bool is_workflow;
    const char *commit, *branch;
    bool branch_is_proposed; /* it is a pull request's */
    bool is_side_branch;     /* it is a trial only because of its branch */
    const char *why_trial;   /* NULL if it is for the default branch */
};

extern const struct schema run_info_schema;

/* A run is known by its id, its commit and whether it is a trial. So an id that is used again cannot
 * overwrite another commit's run, and a trial in the same workflow cannot mix with the baseline. */
const char *run_key(struct arena *arena, const struct run_info *run);

/* The id of an imported run that has a date or a commit, but no id of its own. */
const char *run_imported_id(struct arena *arena, const struct run_info *run);

#endif
