/* Gathers the secrets that a job's commands may come across. */
#ifndef KERNLAP_RUN_SECRETS_H
#define KERNLAP_RUN_SECRETS_H

#include "mask/variables.h"
#include "run/agenda.h"
#include "run/sides.h"

/* mask_variable adds a variable that appears later. It is masked for the commands that start after that. */
struct secrets {
    struct masker *masker;
    struct variable_rules rules;
};

/* From run-shard's whole environment, the sides, and the base's and the head's suites. */
struct secrets secrets_gather(struct arena *arena, const struct plan *plan, const struct agenda *agenda,
                              const struct side_place sides[SIDE_COUNT]);

#endif
