#include "collectives/profile.h"

#include "base/clock.h"

int profile_start(struct profile *profile, struct arena *arena, struct error *err) {
    const struct team *team = profile->team;
    *profile = (struct profile){.team = team, .arena = arena, .origin_on_host = clock_seconds()};
    return team->backend->clock->stamp(team->device, &profile->origin, err);
}

static int release(const struct profile *profile, struct stamp *stamp, struct error *err) {
    const struct device_clock *clock = profile->team->backend->clock;
    return clock->release ? clock->release(stamp, err) : 0;
}

static int read_stamp(const struct profile *profile, struct stamp *stamp, double *seconds,
                      struct error *err) {
    if (profile->team->backend->clock->between(seconds, &profile->origin, stamp, err))
        return -1;
    *seconds += profile->origin_on_host;
    return release(profile, stamp, err);
}

int profile_stop(struct profile *profile, struct error *err) {
    profile->arena = NULL;
    EACH (item, &profile->calls) {
        struct profiled_call *call = *item;
        if (read_stamp(profile, &call->started, &call->on_device.start, err) ||
            read_stamp(profile, &call->ended, &call->on_device.end, err))
            return -1;
    }
    return release(profile, &profile->origin, err);
}

/* Each has memory of its own, as another thread may write its stamps while the list grows. */
static struct profiled_call *add_call(struct profile *profile) {
    struct profiled_call *call = ARENA_NEW(profile->arena, struct profiled_call);
    LIST_PUSH(profile->arena, &profile->calls, call);
    call->on_host.start = clock_seconds();
    return call;
}

int profile_matmul(struct profile *profile, const struct matmul *product, struct error *err) {
    const struct team_backend *backend = profile->team->backend;
    struct device *device = profile->team->device;
    if (!profile->arena)
        return backend->matmul(device, product, err);
    struct profiled_call *call = add_call(profile);
    call->product = *product;
    if (backend->clock->stamp(device, &call->started, err) || backend->matmul(device, product, err) ||
        backend->clock->stamp(device, &call->ended, err))
        return -1;
    call->on_host.end = clock_seconds();
    return 0;
}

int profile_start_all_reduce(struct profile *profile, float *sum, const float *part, size_t count,
                             struct error *err) {
    const struct transport *transport = profile->team->backend->transport;
    if (!profile->arena)
        return transport->start_all_reduce(sum, part, count, err);
    struct profiled_call *call = add_call(profile);
    call->summed = count;
    transport->stamp_next(&call->started, &call->ended);
    if (transport->start_all_reduce(sum, part, count, err))
        return -1;
    call->on_host.end = clock_seconds();
    return 0;
}
