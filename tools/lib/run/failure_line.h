/* Which line of a failed command's output says why it failed. */
#ifndef KERNLAP_RUN_FAILURE_LINE_H
#define KERNLAP_RUN_FAILURE_LINE_H

#include "base/text.h"

/* The last one, unless that is one of pip's closing remarks. `lines` must not be empty. */
const char *failure_line(const struct strings *lines);

#endif
