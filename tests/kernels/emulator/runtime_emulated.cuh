/* The vendor's runtime, over the host's memory. Whatever is queued happens at once, so the order that
 * streams would impose shows only in the trace, which $EMULATOR_TRACE sends to standard error. */
#ifndef KERNLAP_TESTS_EMULATOR_RUNTIME_EMULATED_CUH
#define KERNLAP_TESTS_EMULATOR_RUNTIME_EMULATED_CUH

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheduler.h"

enum emulatedError_t { emulatedSuccess, emulatedErrorMemory, emulatedErrorLaunch, emulatedErrorTiming };
enum {
    emulatedStreamNonBlocking,
    emulatedMemcpyHostToDevice,
    emulatedMemcpyDeviceToHost,
    emulatedEventDisableTiming
};
enum { ATTRIBUTE_CLOCK_KHZ, ATTRIBUTE_MEMORY_CLOCK_KHZ };
typedef void *emulatedStream_t, *emulatedEvent_t;

#define EMULATED_TRACE(...) (void)(getenv("EMULATOR_TRACE") && fprintf(stderr, __VA_ARGS__))

inline emulatedError_t emulated_last_error;

inline const char *emulatedGetErrorName(emulatedError_t error) {
    static const char *const names[] = {"emulatedSuccess", "emulatedErrorMemory", "emulatedErrorLaunch",
                                        "emulatedErrorTiming"};
    return names[error];
}

inline const char *emulatedGetErrorString(emulatedError_t error) {
    static const char *const causes[] = {"no error", "out of memory", "no GPU would take this launch",
                                         "the emulator keeps no time; use --check"};
    return causes[error];
}

template <class Result, class Value> emulatedError_t emulated_answer(Result *result, Value value) {
    *result = value;
    return emulatedSuccess;
}

inline emulatedError_t emulatedGetLastError() {
    const emulatedError_t error = emulated_last_error;
    emulated_last_error = emulatedSuccess;
    return error;
}

/* Few multiprocessors, so that small problems reach the launch shapes of large ones. */
struct gpu_properties {
    char name[32] = "Emulator";
    int multiProcessorCount = 8, l2CacheSize = 1 << 20, warpSize = WARP, major = 8, minor = 0;
};

/* $EMULATOR_MAJOR gives another compute capability, and $EMULATOR_UNITS other multiprocessors. */
inline emulatedError_t emulatedGetDeviceProperties(gpu_properties *properties, int) {
    gpu_properties answer;
    if (const char *major = getenv("EMULATOR_MAJOR"))
        answer.major = atoi(major);
    if (const char *units = getenv("EMULATOR_UNITS"))
        answer.multiProcessorCount = atoi(units);
    return emulated_answer(properties, answer);
}

/* $EMULATOR_DEVICES can take the device away. */
inline emulatedError_t emulatedGetDeviceCount(int *count) {
    const char *devices = getenv("EMULATOR_DEVICES");
    return emulated_answer(count, devices ? atoi(devices) : 1);
}

inline emulatedError_t emulatedDeviceGetAttribute(int *kilohertz, int, int) {
    return emulated_answer(kilohertz, 1);
}

inline emulatedError_t emulatedDriverGetVersion(int *version) {
    return emulated_answer(version, 0);
}

inline emulatedError_t emulatedRuntimeGetVersion(int *version) {
    return emulated_answer(version, 0);
}

/* With $EMULATOR_FULL, a job is planned and then refused for want of memory. */
inline emulatedError_t emulatedMemGetInfo(size_t *available, size_t *total) {
    *total = (size_t)1 << 30;
    return emulated_answer(available, getenv("EMULATOR_FULL") ? (size_t)0 : *total);
}

inline emulatedError_t emulatedMalloc(void **address, size_t bytes) {
    return posix_memalign(address, 256, bytes) ? emulatedErrorMemory : emulatedSuccess;
}

inline emulatedError_t emulatedFree(void *address) {
    free(address);
    return emulatedSuccess;
}

inline emulatedError_t emulatedHostRegister(void *, size_t, unsigned) {
    return emulatedSuccess;
}

inline emulatedError_t emulatedHostUnregister(void *) {
    return emulatedSuccess;
}

inline emulatedError_t emulatedMemsetAsync(void *address, int byte, size_t bytes, emulatedStream_t) {
    memset(address, byte, bytes);
    return emulatedSuccess;
}

inline emulatedError_t emulatedMemcpyAsync(void *to, const void *from, size_t bytes, int, emulatedStream_t) {
    memcpy(to, from, bytes);
    return emulatedSuccess;
}

/* A handle is an allocation, so that one left over shows as a leak. */
inline emulatedError_t emulatedStreamCreateWithFlags(emulatedStream_t *stream, int) {
    return emulatedMalloc(stream, 1);
}

/* An event is whether it keeps time. */
inline emulatedError_t emulatedEventCreateWithFlags(emulatedEvent_t *event, int flags) {
    const emulatedError_t status = emulatedMalloc(event, sizeof(bool));
    return status ? status : emulated_answer((bool *)*event, flags != emulatedEventDisableTiming);
}

constexpr int TIMING_EVENT_FLAGS = 0;

inline emulatedError_t name_code(char *name, size_t size, const void *, const gpu_properties &) {
    snprintf(name, size, "%d lanes", WARP);
    return emulatedSuccess;
}

/* No pause takes any time. */
inline emulatedError_t steady_rate(int *kilohertz) {
    return emulated_answer(kilohertz, 0);
}

inline long long steady_ticks() {
    return 0;
}

constexpr auto emulatedStreamDestroy = emulatedFree, emulatedEventDestroy = emulatedFree;

inline emulatedError_t emulatedSetDevice(int) {
    return emulatedSuccess;
}

inline emulatedError_t emulatedStreamSynchronize(emulatedStream_t stream) {
    EMULATED_TRACE("synchronize %p\n", stream);
    return emulatedSuccess;
}

inline emulatedError_t emulatedEventRecord(emulatedEvent_t event, emulatedStream_t stream) {
    EMULATED_TRACE("record %p %p\n", stream, event);
    return *(bool *)event ? emulatedErrorTiming : emulatedSuccess;
}

inline emulatedError_t emulatedStreamWaitEvent(emulatedStream_t stream, emulatedEvent_t event, int) {
    EMULATED_TRACE("wait %p %p\n", stream, event);
    return emulatedSuccess;
}

inline emulatedError_t emulatedEventElapsedTime(float *milliseconds, emulatedEvent_t, emulatedEvent_t) {
    *milliseconds = 0;
    return emulatedErrorTiming;
}

inline emulatedError_t allow_shared_bytes(const void *, int bytes) {
    return (size_t)bytes <= MOST_SHARED_BYTES ? emulatedSuccess : emulatedErrorLaunch;
}

template <auto KERNEL, class Argument>
void emulated_launch_kernel(unsigned blocks, unsigned threads, size_t shared_bytes, emulatedStream_t stream,
                            const Argument &argument) {
    EMULATED_TRACE("launch %p %u\n", stream, blocks);
    const auto start = [](const void *given) { KERNEL(*(const Argument *)given); };
    const emulated_launch launch = {blocks, threads, WARP, shared_bytes, start, &argument};
    if (blocks == 0 || threads == 0 || threads > EMULATED_MOST_THREADS)
        emulated_last_error = emulatedErrorLaunch;
    else
        emulator_launch(&launch);
}

#endif
