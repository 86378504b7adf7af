/* Reads each byte once and writes it once, in the widest pieces that a thread can move. */
#include "device/gpu/block.cuh"
#include "device/gpu/launch.cuh"
#include "roofline/gpu/call.h"

namespace {

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS) copy(const copy_call call) {
    const size_t index = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (index < call.bytes / sizeof(piece))
        ((piece *)call.to)[index] = ((const piece *)call.from)[index];
}

} // namespace

int roofline_copy(const copy_call *call, gpu_stream *stream, struct error *err) {
    const size_t blocks = (call->bytes / sizeof(piece) + THREADS - 1) / THREADS;
    return gpu_launch<copy>("copy", {blocks, THREADS, 0}, stream, *call, err);
}
