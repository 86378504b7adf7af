/* One small kernel with a choice of faults, to show that the emulator catches each. Run it with a fault's
 * name. The exit status is 0 if the result was right, and 1 if it was wrong. */
#include <string>

#include "device/gpu/block.cuh"
#include "device/gpu/launch.cuh"

namespace {

#define FAULTS(X)                                                                                            \
    X(nothing)                                                                                               \
    X(missing_barrier)                                                                                       \
    X(missing_wait)                                                                                          \
    X(divergent_barrier)                                                                                     \
    X(lane_leaves)                                                                                           \
    X(assumes_32_lanes) X(unwritten_shared) X(shared_overrun) X(global_overrun) X(misaligned_copy)

#define AS_CONSTANT(name) name,
#define AS_TEXT(name) #name,
enum fault { FAULTS(AS_CONSTANT) };
const std::string fault_names[] = {FAULTS(AS_TEXT)};

constexpr int BLOCKS = 2, THREADS = 128;

struct call {
    fault planted;
    const float *values; /* THREADS of them */
    float *totals;       /* one for each thread of each block */
};

struct memory {
    alignas(16) float values[THREADS];
    float warp_totals[THREADS / WARP];
};

DEVICE float sum_of_32_lanes(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += shuffle_xor(value, distance);
    return value;
}

/* Every thread finds the sum of all the values. */
__global__ void add_up(const call call) {
    auto &shared = shared_memory<memory>();
    const int thread = thread_index();
    fetch_floats<THREADS>(shared.values, call.values + (call.planted == misaligned_copy));
    copy_commit();
    if (call.planted != missing_wait)
        copy_wait<0>();
    if (call.planted != divergent_barrier || warp_index() == 0)
        block_barrier();
    if (call.planted == lane_leaves && thread == 5)
        return;
    const float own = shared.values[thread];
    const float sum = call.planted == assumes_32_lanes ? sum_of_32_lanes(own) : warp_sum(own);
    if (lane_index() == 0 && (call.planted != unwritten_shared || thread > 0))
        (&shared.warp_totals[0])[warp_index() + (call.planted == shared_overrun ? 4 : 0)] = sum;
    if (call.planted != missing_barrier)
        block_barrier();
    float total = 0;
    for (const float part : shared.warp_totals)
        total += part;
    call.totals[blockIdx.x * THREADS + thread + (call.planted == global_overrun)] = total;
}

} // namespace

int main(int argc, char **argv) {
    alignas(16) static float values[THREADS], totals[BLOCKS * THREADS];
    for (int i = 0; i < THREADS; i++)
        values[i] = (float)i;
    for (const std::string &name : fault_names) {
        if (argc != 2 || name != argv[1])
            continue;
        struct error err;
        const call given = {fault(&name - fault_names), values, totals};
        if (gpu_launch<add_up>("add_up", {BLOCKS, THREADS, sizeof(memory)}, nullptr, given, &err))
            return EXIT_INFRASTRUCTURE;
        for (const float total : totals)
            if (total != THREADS * (THREADS - 1) / 2)
                return EXIT_VERDICT;
        return EXIT_FINE;
    }
    return EXIT_BAD_INPUT;
}
