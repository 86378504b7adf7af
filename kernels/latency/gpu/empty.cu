#include "device/gpu/launch.cuh"
#include "latency/gpu/call.h"

static __global__ void empty(float *mark) {
    if (mark)
        *mark = 1;
}

int latency_launch(float *mark, gpu_stream *stream, struct error *err) {
    return gpu_launch<empty>("empty", {1, 1, 0}, stream, mark, err);
}
