#include "trace/device_timeline.h"

const char *const timeline_part_names[TIME_PART_COUNT] = {"compute", "exposed_comm", "exposed_memcpy", "idle",
                                                          "total",   "total_comm",   "total_memcpy"};

static int compare_spans(const void *a, const void *b) {
    return COMPARE(((const struct activity_span *)a)->start, ((const struct activity_span *)b)->start);
}

struct sorter timeline_sorter(void) {
    return SORTER_OF(struct activity_span, compare_spans);
}

void cover_add(struct cover *cover, int64_t start, int64_t end) {
    if (end <= cover->end || end < start)
        return;
    cover->length += end - (start > cover->end ? start : cover->end);
    cover->end = end;
}

struct device_timeline device_timeline_of(struct sorter *spans, int64_t *origin) {
    const struct cover empty = {.end = INT64_MIN};
    struct cover own[] = {empty, empty, empty}, kernels = empty, busy = empty;
    const struct activity_span *span = sorter_take(spans);
    if (!span)
        return (struct device_timeline){{0}};
    *origin = span->start;
    for (; span; span = sorter_take(spans)) {
        cover_add(&own[span->activity], span->start, span->end);
        cover_add(&busy, span->start, span->end);
        if (span->activity != ACTIVITY_MEMCPY)
            cover_add(&kernels, span->start, span->end);
    }
    const int64_t nanoseconds[TIME_PART_COUNT] = {
        [TIME_COMPUTE] = own[ACTIVITY_COMPUTE].length,
        [TIME_EXPOSED_COMM] = kernels.length - own[ACTIVITY_COMPUTE].length,
        [TIME_EXPOSED_MEMCPY] = busy.length - kernels.length,
        [TIME_IDLE] = busy.end - *origin - busy.length,
        [TIME_TOTAL] = busy.end - *origin,
        [TIME_ALL_COMM] = own[ACTIVITY_COMM].length,
        [TIME_ALL_MEMCPY] = own[ACTIVITY_MEMCPY].length,
    };
    struct device_timeline timeline;
    for (size_t i = 0; i < TIME_PART_COUNT; i++)
        timeline.us[i] = (double)nanoseconds[i] / 1000;
    return timeline;
}
