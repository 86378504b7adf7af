/* The project that `kernlap` was started in, and the folders that it keeps for it elsewhere. */
#ifndef KERNLAP_CHECKOUT_PROJECT_H
#define KERNLAP_CHECKOUT_PROJECT_H

#include "checkout/checkout.h"

struct project {
    struct checkout checkout;
    const char *top;   /* of the checkout, or else the current folder */
    const char *below; /* the current folder within it: "" or "/a/b" */
    const char *data;  /* for the store, the dashboard and recent logs */
    const char *cache; /* for other commits and their builds */
};

/* Makes no folder. */
int project_find(struct arena *arena, struct project *project, struct error *err);

/* The same for a workflow's job, which keeps nothing: both folders are below `root`. */
int project_find_for_job(struct arena *arena, struct project *project, const char *root, struct error *err);

/* NULL stays NULL. */
const char *project_absolute(struct arena *arena, const struct project *project, const char *path);

/* Makes the cache folder, and waits until no other command uses it. Closing the result lets go of it. It also
 * removes the caches of projects that no longer exist. Returns -1 if it fails. */
int project_take_cache(struct arena *arena, const struct project *project, struct error *err);

#endif
