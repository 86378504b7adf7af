/* Reads a results folder against its plan. */
#ifndef KERNLAP_RESULTS_RESULTS_H
#define KERNLAP_RESULTS_RESULTS_H

#include "model/record.h"

struct results {
    struct record record; /* an outcome for each unit of the plan, in its order */
    struct strings warnings;
    size_t foreign_journals; /* of other plans, and so passed over */
    bool outdated;           /* some attempts were made with other code or options, and do not count */
    /* The last attempt seen, whether it counts or not, so that a resumed job can come after it. */
    int64_t latest_date;
    int latest_job_attempt;
};

/* Finds journals at any depth, and reads no meaning from folder names. With a NULL folder nothing has run.
 * A plan with no id, which stands in for suites, takes the journals of the newest run. Only attempts with the
 * code and side options of `resumer` count or, if that is NULL, with those of their shard's last job. */
int results_load(struct arena *arena, struct results *results, const struct plan *plan, const char *folder,
                 const struct job *resumer, struct error *err);

/* For the tools that judge or store: the same, and it prints the warnings. */
int results_open(struct arena *arena, struct record *record, const struct plan *plan, const char *folder,
                 struct error *err);

/* The same, for a tool that needs nothing else of the plan. */
int results_open_planned(struct arena *arena, struct record *record, const char *plan_path,
                         const char *folder, struct error *err);

/* The rows of such a tool's option table. `settings` has the members `plan` and `results`. */
/* clang-format off */
#define RESULTS_OPTIONS(settings) \
    {"plan", "PLAN", OPTION_TEXT, offsetof(struct settings, plan), "the plan that compute-matrix wrote", \
     .takes = TAKES_FILE}, \
    {"results", "DIR", OPTION_TEXT, offsetof(struct settings, results), \
     "the folder that holds the shards' results", .takes = TAKES_FOLDER}
/* clang-format on */

#endif
