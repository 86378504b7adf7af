/* What became of a row or a unit. */
#ifndef KERNLAP_MODEL_STATUS_H
#define KERNLAP_MODEL_STATUS_H

#include <stdbool.h>

#include "base/arena.h"

/* A benchmark may report the first four itself; the rest are the runner's words. */
enum status {
    STATUS_OK,
    STATUS_INCORRECT,
    STATUS_SKIPPED,
    STATUS_FAILED,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_CANCELLED,
    STATUS_NOT_RUN,
    STATUS_MISSING,
};

enum { STATUS_COUNT = STATUS_MISSING + 1 };

/* Indexed by status, and ended by NULL. */
extern const char *const status_names[];

/* `ok` or `skipped`: nothing for anyone to mend. */
bool status_is_fine(enum status status);

/* Among the lines of one row, the worst speaks for it. A skipped part leaves a measured row `ok`. */
int status_severity(enum status status);

/* "14 ok, 2 timeout". */
const char *status_tally(struct arena *arena, const size_t counts[STATUS_COUNT]);

#endif
