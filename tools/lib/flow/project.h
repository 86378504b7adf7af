/* The project that `kernlap` was started in, and the folders that it keeps for it elsewhere. */
#ifndef KERNLAP_FLOW_PROJECT_H
#define KERNLAP_FLOW_PROJECT_H

#include "checkout/checkout.h"
#include "store/store.h"

/* These are relative to the project's top. */
#define DEFAULT_SUITE "kernlap.yml"
#define DEFAULT_WAIVERS ".github/benchmark-waivers.yml"

struct project {
    struct checkout checkout;
    const char *top;   /* of the checkout, or else the current folder */
    const char *below; /* the current folder within it: "" or "/a/b" */
    const char *data;  /* for the store, the dashboard and recent logs */
    const char *cache; /* for other commits and their builds */
};

/* Makes no folder. */
int project_find(struct arena *arena, struct project *project, struct error *err);

/* Suites that are named must exist. If none is, this names the default one and moves to the top, where its
 * commands start. So make other paths absolute first. */
int project_choose_suites(struct arena *arena, struct project *project, struct strings *suites,
                          struct error *err);

/* `given` if it names a location, and else the project's own store. A path is made absolute. */
struct store_address project_store(struct arena *arena, const struct project *project,
                                   struct store_address given);

/* `given` if that is not NULL, else the default file if it exists, else NULL. The path is absolute. */
const char *project_waivers(struct arena *arena, const struct project *project, const char *given);

/* NULL stays NULL. */
const char *project_absolute(struct arena *arena, const struct project *project, const char *path);

/* Makes the cache folder, and waits until no other command uses it. Closing the result lets go of it. It also
 * removes the caches of projects that no longer exist. Returns -1 if it fails. */
int project_take_cache(struct arena *arena, const struct project *project, struct error *err);

#endif
