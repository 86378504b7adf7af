/* A third vendor for device/gpu/vendor.cuh, with which a C++ compiler builds the kernels for the CPU. With
 * EMULATED_LANES at 32 it has NVIDIA's matrix instructions and limits, and at 64 AMD's. */
#ifndef KERNLAP_TESTS_EMULATOR_VENDOR_EMULATED_CUH
#define KERNLAP_TESTS_EMULATOR_VENDOR_EMULATED_CUH

#include <math.h>

#include <algorithm>

#define GPU(name) emulated##name
#define GPU_RUNTIME_NAME "emulated"
#define GPU_KERNEL_MODULE "none"
#define GPU_LAUNCH(kernel, blocks, threads, shared, stream, argument)                                        \
    emulated_launch_kernel<kernel>(blocks, threads, shared, stream, argument)
#define DEVICE inline
#define UNROLL
#define NO_UNROLL
#define __global__
#define __host__
#define __launch_bounds__(...)

#if EMULATED_LANES == 32
#define GPU_TILES_NVIDIA
constexpr size_t MOST_SHARED_BYTES = 99 * 1024;
#else
#define GPU_TILES_AMD
constexpr size_t MOST_SHARED_BYTES = 64 * 1024;
#endif
constexpr int WARP = EMULATED_LANES;
constexpr size_t MOST_GRID_THREADS = UINT32_MAX;

#include "instructions.h"
#include "runtime_emulated.cuh"

inline float __uint_as_float(uint32_t bits) {
    return __builtin_bit_cast(float, bits);
}

inline uint32_t __float_as_uint(float value) {
    return __builtin_bit_cast(uint32_t, value);
}

#include "device/gpu/software_bf16.cuh"

/* The fast forms lose the very small numbers, and a kernel must not need them. */
inline float without_subnormals(float value) {
    return fabsf(value) < 0x1p-126f ? 0 : value;
}

inline float fast_exp2(float x) {
    return without_subnormals(exp2f(x));
}

#define __fdividef(dividend, divisor) ((dividend)*without_subnormals(1.0f / (divisor)))
#define rsqrtf(x) (1 / sqrtf(x))

using std::min;

inline void block_barrier(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
    emulator_barrier(file, line);
}

inline float shuffle_xor(float value, int lane_mask) {
    return emulate_shuffle_xor(value, lane_mask, WARP);
}

inline void *shared_bytes() {
    return emulator_shared_memory();
}

/* It only has to advance, so that a wait ends. */
inline long long cycle_count() {
    static long long cycles;
    return cycles++;
}

template <class Value> Value kept(Value value) {
    return value;
}

inline void finish_loads() {
}

inline void copy_async(void *to, const void *from, bool present) {
    emulator_copy_async(to, present ? from : nullptr);
}

/* It may write at any time from its start, as NVIDIA's does, and has not until it is landed, as with AMD's.
 */
struct started_copy {
    const void *from;
};

inline started_copy start_copy(void *to, const void *from, bool present) {
    emulator_spoil(to);
    return {present ? from : nullptr};
}

inline void land_copy(void *to, started_copy copy) {
    emulator_copy_async(to, copy.from);
}

inline void copy_commit() {
    emulator_copy_commit();
}

template <int PENDING> void copy_wait() {
    emulator_copy_wait(PENDING);
}

inline void ldmatrix_x4(uint32_t (&to)[4], const void *row) {
    emulate_ldmatrix_x4(to, row, false);
}

inline void ldmatrix_x4_trans(uint32_t (&to)[4], const void *row) {
    emulate_ldmatrix_x4(to, row, true);
}

constexpr auto mma_m16n8k16 = emulate_mma_m16n8k16;
constexpr auto mma_m16n8k64_int4 = emulate_mma_m16n8k64_int4;
constexpr auto fma_fp16_pairs = emulate_fma_fp16_pairs;
constexpr auto mfma_16x16x16 = emulate_mfma_16x16x16;

#endif
