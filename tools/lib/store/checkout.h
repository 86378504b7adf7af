/* What the git checkout round the current folder says about a run. */
#ifndef KERNLAP_STORE_CHECKOUT_H
#define KERNLAP_STORE_CHECKOUT_H

#include "model/run_info.h"

/* Sets the commit and branch, and marks a trial if the branch is not origin's default. Only reads. Outside a
 * checkout it does nothing. */
void checkout_describe_run(struct arena *arena, struct run_info *run);

#endif
