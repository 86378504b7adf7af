/* Describes the machine for the journal. */
#ifndef KERNLAP_RUN_HOST_H
#define KERNLAP_RUN_HOST_H

#include "model/job.h"
#include "run/devices.h"
#include "run/signals.h"

/* The device is the claimed GPU if there is one, and else the CPU. `own` is the suite's environment. Asking a
 * dead GPU can hang, so it is given up after a few seconds, and by `deadline`. */
struct host host_describe(struct arena *arena, const struct environment *environment, const struct pairs *own,
                          const struct device_claim *claim, struct signals *signals, double deadline);

#endif
