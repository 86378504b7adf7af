/* Tells people what a store's ledger holds, in GitHub's issues and through a webhook. The ledger also says
 * what they have been told, so whatever fails is simply done by the next call. */
#ifndef KERNLAP_FLOW_TELLING_H
#define KERNLAP_FLOW_TELLING_H

#include "store/store.h"

struct telling_request {
    struct store_address store;
    bool issues; /* the webhook is used whenever its variable is set */
};

/* The row for an option table. `at` is the offset of a bool. */
#define ISSUES_OPTION(at)                                                                                    \
    { "issues", NULL, OPTION_FLAG, at, "keep a GitHub issue for each culprit or set of broken rows" }

/* Every fault is only a warning. With nobody to tell, it does nothing. */
void telling_run(struct arena *arena, const struct telling_request *request);

#endif
