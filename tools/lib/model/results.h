/* Reads a results folder against its plan. */
#ifndef KERNLAP_MODEL_RESULTS_H
#define KERNLAP_MODEL_RESULTS_H

#include "model/record.h"

struct results {
    struct record record; /* an outcome for each unit of the plan, in its order */
    struct strings warnings;
    size_t foreign_journals; /* of other plans, and so passed over */
    /* The last attempt seen, whether it counts or not, so that a resumed job can come after it. */
    int64_t latest_date;
    int latest_job_attempt;
};

/* Finds journals at any depth, and reads no meaning from folder names. With a NULL folder nothing has run.
 * A plan with no id, which stands in for suites, takes the journals of the newest run. */
int results_load(struct arena *arena, struct results *results, const struct plan *plan, const char *folder,
                 struct error *err);

/* For the tools that judge or store: the same, and it prints the warnings. */
int results_open(struct arena *arena, struct record *record, const struct plan *plan, const char *folder,
                 struct error *err);

#endif
