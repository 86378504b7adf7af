/* Squares each element. A matrix may start anywhere, so the loads are of single floats. */
#include "collectives/gpu/calls.h"
#include "device/gpu/launch.cuh"

namespace {

constexpr int THREADS = 256, EACH_THREAD = 4, EACH_BLOCK = THREADS * EACH_THREAD;

struct square_call {
    float *to;
    const float *from;
    size_t count;
};

__global__ void __launch_bounds__(THREADS) square(const square_call call) {
    const size_t first = (size_t)blockIdx.x * EACH_BLOCK + threadIdx.x;
    float values[EACH_THREAD]; /* all loads are in flight before the first store */
    UNROLL for (int i = 0; i < EACH_THREAD; i++) {
        values[i] = first + i * THREADS < call.count ? call.from[first + i * THREADS] : 0;
    }
    UNROLL for (int i = 0; i < EACH_THREAD; i++) {
        if (first + i * THREADS < call.count)
            call.to[first + i * THREADS] = values[i] * values[i];
    }
}

} // namespace

int collectives_square(gpu_stream *stream, float *to, const float *from, size_t count, struct error *err) {
    const size_t blocks = (count + EACH_BLOCK - 1) / EACH_BLOCK;
    return gpu_launch<square>("square", {blocks, THREADS, 0}, stream, square_call{to, from, count}, err);
}
