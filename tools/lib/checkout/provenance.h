/* What a run measures, and whether it may be a baseline. */
#ifndef KERNLAP_CHECKOUT_PROVENANCE_H
#define KERNLAP_CHECKOUT_PROVENANCE_H

#include "checkout/checkout.h"
#include "model/run_info.h"

/* Sets the run's commit, branch and `dirty`, from the checkout where there is one. Returns why the run must
 * be a trial, as the end of a sentence, or NULL. */
const char *provenance_describe(struct arena *arena, struct run_info *run, const struct checkout *checkout,
                                const struct run_trigger *trigger);

/* The branch that is the only reason for the run to be a trial, or NULL. */
const char *provenance_side_branch(struct arena *arena, const struct checkout *checkout,
                                   const struct run_trigger *trigger);

#endif
