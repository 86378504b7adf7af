#include <stdio.h>

#include "device/gpu/launch.cuh"

typedef GPU(Stream_t) stream_handle;
typedef GPU(Event_t) event_handle;

static __global__ void spin(long long cycles) {
    const long long start = cycle_count();
    while (cycle_count() - start < cycles) {
    }
}

static __global__ void idle(long long ticks) {
    const long long start = steady_ticks();
    while (steady_ticks() - start < ticks) {
    }
}

static int steady_khz;

const char *gpu_runtime_name(void) {
    return GPU_RUNTIME_NAME;
}

static int read_facts(gpu_facts *facts, gpu_properties &properties, struct error *err) {
    if (GPU_CALL(err, GetDeviceProperties, &properties, 0) ||
        GPU_CALL(err, DeviceGetAttribute, &facts->rated_clock_khz, ATTRIBUTE_CLOCK_KHZ, 0) ||
        GPU_CALL(err, DeviceGetAttribute, &facts->memory_clock_khz, ATTRIBUTE_MEMORY_CLOCK_KHZ, 0) ||
        GPU_CALL(err, DriverGetVersion, &facts->driver_version) ||
        GPU_CALL(err, RuntimeGetVersion, &facts->runtime_version) ||
        gpu_check(steady_rate(&steady_khz), "the rate of the steady clock", err))
        return -1;
    snprintf(facts->model, sizeof facts->model, "%s", properties.name);
    facts->kernel_module = GPU_KERNEL_MODULE;
    facts->multiprocessors = properties.multiProcessorCount;
    facts->l2_bytes = (size_t)properties.l2CacheSize;
    facts->capability = 10 * properties.major + properties.minor;
    if (properties.warpSize != WARP)
        return fail_system(err,
                           "%s has warps of %d lanes, but the matrix instructions in this program need %d",
                           facts->model, properties.warpSize, WARP);
    return 0;
}

int gpu_start(gpu_facts *facts, gpu_stream **stream, struct error *err) {
    int count = 0; /* a failed call may leave it unwritten */
    if (GPU_CALL(err, GetDeviceCount, &count))
        return fail_within(err, "no usable GPU");
    if (count < 1)
        return fail_system(err, "no usable GPU: the " GPU_RUNTIME_NAME " runtime sees no device");
    gpu_properties properties;
    if (GPU_CALL(err, SetDevice, 0) || read_facts(facts, properties, err) || gpu_stream_create(stream, err))
        return -1;
    if (gpu_spin(*stream, 0, err) || gpu_wait(*stream, err))
        return fail_within(err, "%s cannot run a kernel; was this program built for it?", facts->model);
    return gpu_check(
        name_code(facts->architecture, sizeof facts->architecture, (const void *)spin, properties),
        "the code's architecture", err);
}

int gpu_stream_create(gpu_stream **stream, struct error *err) {
    stream_handle created;
    if (GPU_CALL(err, StreamCreateWithFlags, &created, GPU(StreamNonBlocking)))
        return -1;
    *stream = (gpu_stream *)created;
    return 0;
}

int gpu_stop(gpu_stream *stream, struct error *err) {
    return GPU_CALL(err, StreamDestroy, (stream_handle)stream);
}

int gpu_wait(gpu_stream *stream, struct error *err) {
    return GPU_CALL(err, StreamSynchronize, (stream_handle)stream);
}

int gpu_free_bytes(size_t *bytes, struct error *err) {
    size_t total;
    return GPU_CALL(err, MemGetInfo, bytes, &total);
}

int gpu_allocate(void **address, size_t bytes, struct error *err) {
    return GPU_CALL(err, Malloc, address, bytes);
}

int gpu_release(void *address, struct error *err) {
    return GPU_CALL(err, Free, address);
}

int gpu_pin(void *host, size_t bytes, struct error *err) {
    return GPU_CALL(err, HostRegister, host, bytes, 0);
}

int gpu_unpin(void *host, struct error *err) {
    return GPU_CALL(err, HostUnregister, host);
}

int gpu_fill(gpu_stream *stream, void *address, int byte, size_t bytes, struct error *err) {
    return GPU_CALL(err, MemsetAsync, address, byte, bytes, (stream_handle)stream);
}

int gpu_upload(gpu_stream *stream, void *address, const void *host, size_t bytes, struct error *err) {
    return GPU_CALL(err, MemcpyAsync, address, host, bytes, GPU(MemcpyHostToDevice), (stream_handle)stream);
}

int gpu_download(gpu_stream *stream, void *host, const void *address, size_t bytes, struct error *err) {
    return GPU_CALL(err, MemcpyAsync, host, address, bytes, GPU(MemcpyDeviceToHost), (stream_handle)stream);
}

int gpu_spin(gpu_stream *stream, long long cycles, struct error *err) {
    return gpu_launch<spin>("spin", {1, WARP, 0}, stream, cycles, err);
}

int gpu_pause(gpu_stream *stream, double seconds, struct error *err) {
    return gpu_launch<idle>("idle", {1, WARP, 0}, stream, (long long)(seconds * 1e3 * steady_khz), err);
}

int gpu_event_create(gpu_event **event, struct error *err) {
    event_handle created;
    if (GPU_CALL(err, EventCreateWithFlags, &created, TIMING_EVENT_FLAGS))
        return -1;
    *event = (gpu_event *)created;
    return 0;
}

int gpu_event_destroy(gpu_event *event, struct error *err) {
    return GPU_CALL(err, EventDestroy, (event_handle)event);
}

int gpu_event_record(gpu_stream *stream, gpu_event *event, struct error *err) {
    return GPU_CALL(err, EventRecord, (event_handle)event, (stream_handle)stream);
}

int gpu_signal_create(gpu_event **signal, struct error *err) {
    event_handle created;
    if (GPU_CALL(err, EventCreateWithFlags, &created, GPU(EventDisableTiming)))
        return -1;
    *signal = (gpu_event *)created;
    return 0;
}

int gpu_follow(gpu_stream *follower, gpu_stream *leader, gpu_event *signal, struct error *err) {
    if (gpu_event_record(leader, signal, err))
        return -1;
    return GPU_CALL(err, StreamWaitEvent, (stream_handle)follower, (event_handle)signal, 0);
}

int gpu_event_seconds(double *seconds, gpu_event *start, gpu_event *end, struct error *err) {
    float milliseconds;
    if (GPU_CALL(err, EventElapsedTime, &milliseconds, (event_handle)start, (event_handle)end))
        return -1;
    *seconds = milliseconds * 1e-3;
    return 0;
}
