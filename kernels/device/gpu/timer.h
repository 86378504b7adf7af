/* Times calls by events on their own stream. One round of it queues:
 *
 *     empty L2 | wait | START | the calls | END | count cycles | COUNTED
 *
 * The wait is a kernel that keeps the device busy while the host queues the calls, so that the time to launch
 * them is not taken for theirs. The cycles are counted straight after the calls, to find the clock that they
 * left the device at. */
#ifndef KERNLAP_DEVICE_GPU_TIMER_H
#define KERNLAP_DEVICE_GPU_TIMER_H

#include "device/device.h"
#include "device/gpu/runtime.h"

struct gpu_timing_rule {
    bool cold;          /* each call is a round of its own, and starts with an empty L2 */
    double least_clock; /* a fraction of the rated one, below which a lap is throttled */
};

enum { EVENT_START, EVENT_END, EVENT_COUNTED, EVENT_COUNT };

struct gpu_timer {
    struct gpu_stream *stream;
    struct gpu_timing_rule rule;
    double rated_hz;
    struct gpu_event *events[EVENT_COUNT];
    void *filler; /* writing it pushes everything else out of L2 */
    size_t filler_bytes;
};

/* Close it whether or not this succeeds. A zeroed timer may be closed too. */
int gpu_timer_open(struct gpu_timer *timer, struct gpu_stream *stream, const struct gpu_facts *facts,
                   struct gpu_timing_rule rule, struct error *err);
int gpu_timer_close(struct gpu_timer *timer, struct error *err);

/* After a throttled lap it pauses, so that the device can recover. */
int gpu_timer_run(const struct gpu_timer *timer, const struct batch *batch, struct lap *lap,
                  struct error *err);

#endif
