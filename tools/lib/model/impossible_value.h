/* Tools write a zero or a -1 for what they could not measure, and such a time would pass for a speed-up. */
#ifndef KERNLAP_MODEL_IMPOSSIBLE_VALUE_H
#define KERNLAP_MODEL_IMPOSSIBLE_VALUE_H

#include "model/row.h"

/* If the row is `ok` with a time that is zero or negative, or with a negative rate, this makes it `failed`,
 * moves the value into its reason, and returns true. Call it after row_complete, on results that come in.
 * What is already in a store is left as it is. */
bool row_fail_if_impossible(struct arena *arena, struct row *row);

#endif
