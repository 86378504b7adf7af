/* Questions about the commits of a checkout. None of them writes to it. */
#ifndef KERNLAP_CHECKOUT_REVISIONS_H
#define KERNLAP_CHECKOUT_REVISIONS_H

#include "checkout/checkout.h"

/* The full id of the commit that a branch, a tag or any other revision names. */
int revision_resolve(struct arena *arena, const char **commit, const struct checkout *checkout,
                     const char *revision, struct error *err);

/* The commit at which `commit` forked from the default branch. */
int revision_fork_point(struct arena *arena, const char **fork, const struct checkout *checkout,
                        const char *commit, struct error *err);

#endif
