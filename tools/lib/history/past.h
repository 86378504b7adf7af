/* The runs before a head, seen from that head: each series under the head's name for it, and what the head is
 * expected to have. */
#ifndef KERNLAP_HISTORY_PAST_H
#define KERNLAP_HISTORY_PAST_H

#include "history/timeline.h"
#include "judge/lineage.h"

struct past_series {
    struct series series; /* oldest first */
    /* The first point that binds the head. Runs that were imported, or stored by release 0.1, could drop or
     * change a series without declaring it, so of those only the newest does. */
    size_t first_binding;
    struct strings keys; /* of the head's name for it, and of each that it has been stored under */
};

struct past {
    struct map by_series;      /* to struct past_series */
    struct map devices;        /* by platform and device: those that it has had */
    struct base_rows expected; /* the newest binding measurement of each series */
};

/* It takes the runs that are older than the head and no trials. */
struct past past_of(const struct lineage *lineage, const struct timeline *timeline);

/* Whether the platform has had the device. With `other`, whether one of its series has run on both. */
bool past_has_device(const struct past *past, const char *platform, const char *device, const char *other);

#endif
