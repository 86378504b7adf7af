/* The suite, store and waivers that `kernlap` uses where its command line names none. */
#ifndef KERNLAP_FLOW_DEFAULTS_H
#define KERNLAP_FLOW_DEFAULTS_H

#include "checkout/project.h"
#include "judge/waiver.h"
#include "store/store.h"

/* It is relative to the project's top. */
#define DEFAULT_SUITE "kernlap.yml"

/* Suites that are named must exist. If none is, this names the default one and moves to the top, where its
 * commands start. So make other paths absolute first. */
int project_choose_suites(struct arena *arena, struct project *project, struct strings *suites,
                          struct error *err);

/* `given` if it names a location, and else the project's own store. A path is made absolute. */
struct store_address project_store(struct arena *arena, const struct project *project,
                                   struct store_address given);

/* `given` if that is not NULL, else the default file if it exists, else NULL. The path is absolute. */
const char *project_waivers(struct arena *arena, const struct project *project, const char *given);

#endif
