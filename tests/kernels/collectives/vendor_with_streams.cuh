/* The emulator, with streams and events that keep the stand-in libraries' time. Work still happens at once,
 * so a missing wait shows as a time that is too short. */
#ifndef KERNLAP_TESTS_COLLECTIVES_VENDOR_WITH_STREAMS_CUH
#define KERNLAP_TESTS_COLLECTIVES_VENDOR_WITH_STREAMS_CUH

#include "timeline.h"
#include "vendor_emulated.cuh"

#define emulatedStreamCreateWithFlags create_moment
#define emulatedEventCreateWithFlags create_moment
#define emulatedEventDisableTiming 0
#define emulatedEventRecord record_moment
#define emulatedStreamWaitEvent wait_for_moment
#define emulatedEventElapsedTime time_between
#define emulatedDeviceGetAttribute rated_clock
#undef GPU_LAUNCH
#define GPU_LAUNCH(kernel, blocks, threads, shared, stream, argument)                                        \
    (emulated_launch_kernel<kernel>(blocks, threads, shared, stream, argument), pass_kernels_time(stream))

/* Just fast enough for the timer to have cycles to count. */
inline emulatedError_t rated_clock(int *kilohertz, int, int) {
    return emulated_answer(kilohertz, 4);
}

inline double &time_of(void *handle) {
    return ((moment *)handle)->milliseconds;
}

/* Our own kernels take $STAND_IN_KERNEL_MS, or no time. */
inline void pass_kernels_time(void *stream) {
    if (const char *milliseconds = getenv("STAND_IN_KERNEL_MS"))
        time_of(stream) += atof(milliseconds);
}

inline emulatedError_t create_moment(void **handle, int = 0) {
    const emulatedError_t status = emulatedMalloc(handle, sizeof(moment));
    return status == emulatedSuccess ? emulated_answer(&time_of(*handle), 0) : status;
}

/* The timer refuses two events at one instant. With 1 ms between them, it finds half the rated clock. */
inline emulatedError_t record_moment(void *event, void *stream) {
    return emulated_answer(&time_of(event), time_of(stream) += getenv("STAND_IN_THROTTLED") ? 1 : 1e-7);
}

inline emulatedError_t wait_for_moment(void *stream, void *event, int) {
    return emulated_answer(&time_of(stream), std::max(time_of(stream), time_of(event)));
}

inline emulatedError_t time_between(float *milliseconds, void *start, void *end) {
    return emulated_answer(milliseconds, (float)(time_of(end) - time_of(start)));
}

#endif
