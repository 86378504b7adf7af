#include "device/gpu/timer.h"

#include "base/clock.h"

#define WAIT_SECONDS 100e-6  /* for a call's few launches, or a fork's launch, two events and two waits */
#define COUNT_SECONDS 500e-6 /* the events and the launch add a few microseconds to it */
#define RECOVERY_SECONDS 0.05

enum { MOST_WAITS = 100 };

/* AMD's data-centre parts report one die's L2, and have a last level of up to this size behind it. */
enum { LEAST_FILLER_BYTES = 256 << 20 };

int gpu_timer_open(struct gpu_timer *timer, struct gpu_stream *stream, const struct gpu_facts *facts,
                   struct gpu_timing_rule rule, struct error *err) {
    *timer = (struct gpu_timer){.stream = stream, .rule = rule, .rated_hz = facts->rated_clock_khz * 1e3};
    if (facts->rated_clock_khz <= 0)
        return fail_system(err, "%s reports a clock of %d kHz", facts->model, facts->rated_clock_khz);
    for (size_t i = 0; i < EVENT_COUNT; i++)
        if (gpu_event_create(&timer->events[i], err))
            return -1;
    /* Twice the size, because the cache need not evict its oldest line first. */
    timer->filler_bytes = 2 * facts->l2_bytes > LEAST_FILLER_BYTES ? 2 * facts->l2_bytes : LEAST_FILLER_BYTES;
    return rule.cold ? gpu_allocate(&timer->filler, timer->filler_bytes, err) : 0;
}

int gpu_timer_close(struct gpu_timer *timer, struct error *err) {
    int result = timer->filler ? gpu_release(timer->filler, err) : 0;
    for (size_t i = 0; i < EVENT_COUNT; i++)
        if (timer->events[i] && gpu_event_destroy(timer->events[i], err))
            result = -1;
    *timer = (struct gpu_timer){0};
    return result;
}

static long long cycles_in(const struct gpu_timer *timer, double seconds) {
    return (long long)(timer->rated_hz * seconds);
}

static int record(const struct gpu_timer *timer, size_t event, struct error *err) {
    return gpu_event_record(timer->stream, timer->events[event], err);
}

static int queue_calls(const struct gpu_timer *timer, const struct batch *batch, bool cold,
                       struct error *err) {
    /* The device waits while the host queues the batch, or a short call would time the host's launch rate. */
    size_t calls = cold ? 1 : batch->calls, waits = calls * (1 + batch->forks);
    double wait = WAIT_SECONDS * (double)(waits < MOST_WAITS ? waits : MOST_WAITS);
    if ((cold && gpu_fill(timer->stream, timer->filler, 0, timer->filler_bytes, err)) ||
        gpu_pause(timer->stream, wait, err) || record(timer, EVENT_START, err))
        return -1;
    for (size_t call = 0; call < calls; call++)
        if (batch->launch(batch->context, err))
            return -1;
    return record(timer, EVENT_END, err);
}

static int queue_count(const struct gpu_timer *timer, struct error *err) {
    return gpu_spin(timer->stream, cycles_in(timer, COUNT_SECONDS), err) ? -1
                                                                         : record(timer, EVENT_COUNTED, err);
}

int gpu_timer_run(const struct gpu_timer *timer, const struct batch *batch, struct lap *lap,
                  struct error *err) {
    struct gpu_event *const *events = timer->events;
    bool cold = timer->rule.cold && !batch->hot;
    double seconds;
    for (size_t left = cold ? batch->calls : 1; left > 0; left--) {
        if (queue_calls(timer, batch, cold, err) || (left == 1 && queue_count(timer, err)) ||
            gpu_wait(timer->stream, err) ||
            gpu_event_seconds(&seconds, events[EVENT_START], events[EVENT_END], err))
            return -1;
        lap->seconds += seconds;
    }
    if (gpu_event_seconds(&seconds, events[EVENT_END], events[EVENT_COUNTED], err))
        return -1;
    if (!(seconds > 0))
        return fail_system(err, "the device's timer gave %g seconds", seconds);
    lap->clock_hz = (double)cycles_in(timer, COUNT_SECONDS) / seconds;
    lap->throttled = lap->clock_hz < timer->rule.least_clock * timer->rated_hz;
    if (lap->throttled)
        clock_sleep(RECOVERY_SECONDS);
    return 0;
}
