/* The suites as a pull request's base has them. */
#ifndef KERNLAP_SUITE_BASE_SUITES_H
#define KERNLAP_SUITE_BASE_SUITES_H

#include "suite/selection.h"

/* The paths less those that only the base has, which the head has removed. `base_folder` may be NULL. */
struct strings suites_of_head(struct arena *arena, const struct strings *paths, const char *base_folder);

/* Reads the same paths below `folder`. A suite that the base lacks has no units there, and one that is broken
 * there sets `base_fault`. A base unit gets the id and params of the unit in `head` that continues it. */
int base_suites_resolve(struct arena *arena, struct paired_plan *paired, const struct units *head,
                        const char *folder, const struct strings *paths, const struct selection *selection,
                        struct strings *warnings, struct error *err);

#endif
