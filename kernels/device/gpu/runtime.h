/* The vendor's runtime as plain C, so that all above it builds and is tested without a vendor's headers.
 * runtime.cu implements it. Every call is checked, and an error names the call that failed. */
#ifndef KERNLAP_DEVICE_GPU_RUNTIME_H
#define KERNLAP_DEVICE_GPU_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"

typedef struct {
    uint16_t bits;
} bf16;

/* The vendor's own handles. */
struct gpu_stream;
struct gpu_event;

struct gpu_facts {
    char model[256];
    char architecture[64];     /* of the code that runs, such as sm_90 or gfx950 */
    const char *kernel_module; /* the name of the driver's */
    int multiprocessors, rated_clock_khz, memory_clock_khz;
    int driver_version, runtime_version; /* of the API, as the vendor encodes them */
    size_t l2_bytes;
    int capability; /* 90 for compute capability 9.0 */
};

/* "cuda" or "hip". */
const char *gpu_runtime_name(void);

/* Takes the first visible device, and fails if there is none that the kernels were written for. */
int gpu_start(struct gpu_facts *facts, struct gpu_stream **stream, struct error *err);
int gpu_stream_create(struct gpu_stream **stream, struct error *err);
int gpu_stop(struct gpu_stream *stream, struct error *err);
int gpu_wait(struct gpu_stream *stream, struct error *err);

int gpu_free_bytes(size_t *bytes, struct error *err);
int gpu_allocate(void **address, size_t bytes, struct error *err);
int gpu_release(void *address, struct error *err);

/* Locks the host's pages, so that the device can copy to and from them directly. */
int gpu_pin(void *host, size_t bytes, struct error *err);
int gpu_unpin(void *host, struct error *err);

/* These are only queued on the stream. */
int gpu_fill(struct gpu_stream *stream, void *address, int byte, size_t bytes, struct error *err);
int gpu_upload(struct gpu_stream *stream, void *address, const void *host, size_t bytes, struct error *err);
int gpu_download(struct gpu_stream *stream, void *host, const void *address, size_t bytes, struct error *err);

/* Queues a kernel that does nothing for that many cycles of the multiprocessors' clock. */
int gpu_spin(struct gpu_stream *stream, long long cycles, struct error *err);

/* The same for a time, which is equal on devices whose clocks are not. */
int gpu_pause(struct gpu_stream *stream, double seconds, struct error *err);

int gpu_event_create(struct gpu_event **event, struct error *err);
int gpu_event_destroy(struct gpu_event *event, struct error *err);
int gpu_event_record(struct gpu_stream *stream, struct gpu_event *event, struct error *err);

/* A signal is an event that keeps no time. Through one, what is later queued on `follower` waits for what is
 * now queued on `leader`. */
int gpu_signal_create(struct gpu_event **signal, struct error *err);
int gpu_follow(struct gpu_stream *follower, struct gpu_stream *leader, struct gpu_event *signal,
               struct error *err);

/* The stream must have passed both. */
int gpu_event_seconds(double *seconds, struct gpu_event *start, struct gpu_event *end, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
