/* Where a device's time went, counting each moment once however many streams were busy. */
#ifndef KERNLAP_TRACE_DEVICE_TIMELINE_H
#define KERNLAP_TRACE_DEVICE_TIMELINE_H

#include <stdint.h>

#include "trace/sorter.h"

/* The first four add up to the total, which runs from the first event's start to the last one's end. */
enum timeline_part {
    TIME_COMPUTE,
    TIME_EXPOSED_COMM,   /* collectives with no compute beside them */
    TIME_EXPOSED_MEMCPY, /* copies with neither */
    TIME_IDLE,
    TIME_TOTAL,
    TIME_ALL_COMM,
    TIME_ALL_MEMCPY,
    TIME_PART_COUNT,
};

extern const char *const timeline_part_names[TIME_PART_COUNT];

struct device_timeline {
    double us[TIME_PART_COUNT];
};

enum activity { ACTIVITY_COMPUTE, ACTIVITY_COMM, ACTIVITY_MEMCPY };

struct activity_span {
    int64_t start, end;
    int64_t activity; /* as wide as the rest, so that no padding is written to disk */
};

struct sorter timeline_sorter(void);

/* Takes every span. `origin` is set to the first one's start. */
struct device_timeline device_timeline_of(struct sorter *spans, int64_t *origin);

/* Grows a union of intervals that come in order of their starts. Start with `{.end = INT64_MIN}`. */
struct cover {
    int64_t end, length;
};

void cover_add(struct cover *cover, int64_t start, int64_t end);

#endif
