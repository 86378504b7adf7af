/* Joins the series that a variant's `renamed-from` makes one, for readers of a whole history. The gate sees
 * the past from one head instead, in history/past.h. */
#ifndef KERNLAP_HISTORY_RENAMES_H
#define KERNLAP_HISTORY_RENAMES_H

#include "history/timeline.h"

enum former_names { FORMER_NAMES_DROPPED, FORMER_NAMES_KEPT };

/* The timeline's series in their order, each with the points that it had under earlier names. */
struct series_list series_across_renames(struct arena *arena, const struct timeline *timeline,
                                         enum former_names former_names);

#endif
