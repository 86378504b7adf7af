/* The kernel whose launch is timed. */
#ifndef KERNLAP_LATENCY_GPU_CALL_H
#define KERNLAP_LATENCY_GPU_CALL_H

#include "device/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One thread, which sets `*mark` to 1 unless that is NULL. */
int latency_launch(float *mark, struct gpu_stream *stream, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
