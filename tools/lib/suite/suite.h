/* Suite files resolved into units. This is the only reader of suites: later tools read the plan. */
#ifndef KERNLAP_SUITE_SUITE_H
#define KERNLAP_SUITE_SUITE_H

#include "model/workload.h"
#include "suite/selection.h"

/* The whole of each suite is checked, also the parts that are not selected. */
int suites_resolve(struct arena *arena, struct workload *workload, const struct strings *paths,
                   const struct selection *selection, struct error *err);

#endif
