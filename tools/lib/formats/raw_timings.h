/* pytest-benchmark saves the time of every round, which is megabytes for one quick test. Only its statistics
 * are read, so these arrays are emptied as the file comes in, before they count against any limit. */
#ifndef KERNLAP_FORMATS_RAW_TIMINGS_H
#define KERNLAP_FORMATS_RAW_TIMINGS_H

#include "base/text.h"

/* Start with a zeroed one. */
struct raw_timings_filter {
    bool has_begun, is_no_object, in_string, is_escaped, in_stats, in_timings;
    char last_string[sizeof "stats" + 1];
    size_t last_length;
};

/* Adds the next piece of a text, without the numbers in "stats": {"data": [...]}. Lines keep their numbers.
 */
void raw_timings_pass_over(struct raw_timings_filter *filter, struct text *kept, const char *bytes,
                           size_t length);

#endif
