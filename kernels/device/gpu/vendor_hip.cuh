/* HIP, for AMD's CDNA 2 (gfx90a) and later. Include vendor.cuh instead; vendor_cuda.cuh has the contracts. */
#ifndef KERNLAP_DEVICE_GPU_VENDOR_HIP_CUH
#define KERNLAP_DEVICE_GPU_VENDOR_HIP_CUH

#include <hip/hip_runtime.h>
#include <stdio.h>
#include <string.h>

#define GPU(name) hip##name
#define GPU_RUNTIME_NAME "hip"
#define GPU_KERNEL_MODULE "amdgpu"
#define GPU_LAUNCH(kernel, blocks, threads, shared, stream, argument)                                        \
    kernel<<<blocks, threads, shared, stream>>>(argument)
#define GPU_TILES_AMD
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#if defined(__gfx950__)
/* This is one instruction, v_cvt_pk_bf16_f32, which the earlier devices lack. */
DEVICE uint32_t pack_bf16(float low, float high) {
    typedef float two_floats __attribute__((ext_vector_type(2)));
    typedef __bf16 two_bf16 __attribute__((ext_vector_type(2)));
    return __builtin_bit_cast(uint32_t, __builtin_convertvector(two_floats{low, high}, two_bf16));
}
#else
#include "device/gpu/software_bf16.cuh"
#endif

constexpr int WARP = 64;
constexpr size_t MOST_SHARED_BYTES = 64 * 1024;
constexpr size_t MOST_GRID_THREADS = UINT32_MAX;

typedef hipDeviceProp_t gpu_properties;
constexpr hipDeviceAttribute_t ATTRIBUTE_CLOCK_KHZ = hipDeviceAttributeClockRate;
constexpr hipDeviceAttribute_t ATTRIBUTE_MEMORY_CLOCK_KHZ = hipDeviceAttributeMemoryClockRate;

/* By default an event writes the caches back and empties them, which would be timed with the kernel. */
#ifdef hipEventDisableSystemFence
constexpr unsigned TIMING_EVENT_FLAGS = hipEventDisableSystemFence;
#else
constexpr unsigned TIMING_EVENT_FLAGS = hipEventReleaseToDevice;
#endif

/* A device runs only code for its own architecture. Its features follow the colon. */
inline hipError_t name_code(char *name, size_t size, const void *, const gpu_properties &device) {
    snprintf(name, size, "%.*s", (int)strcspn(device.gcnArchName, ":"), device.gcnArchName);
    return hipSuccess;
}

/* An older runtime does not say. If the counter is slower than this, a wait is only longer than it need be.
 */
inline hipError_t steady_rate(int *kilohertz) {
#if HIP_VERSION >= 50700000
    return hipDeviceGetAttribute(kilohertz, hipDeviceAttributeWallClockRate, 0);
#else
    *kilohertz = 100000;
    return hipSuccess;
#endif
}

DEVICE long long steady_ticks() {
    return (long long)__builtin_amdgcn_s_memrealtime();
}

/* A kernel need not ask. */
inline hipError_t allow_shared_bytes(const void *, int) {
    return hipSuccess;
}

DEVICE void block_barrier() {
    __syncthreads();
}

DEVICE float shuffle_xor(float value, int lane_mask) {
    return __shfl_xor(value, lane_mask);
}

DEVICE void *shared_bytes() {
    extern __shared__ uint4 dynamic_shared[];
    return dynamic_shared;
}

DEVICE long long cycle_count() {
    return clock64();
}

DEVICE float fast_exp2(float x) {
    return exp2f(x);
}

DEVICE uint32_t fma_fp16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    typedef _Float16 pair __attribute__((ext_vector_type(2)));
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(pair, a) * __builtin_bit_cast(pair, b) +
                                            __builtin_bit_cast(pair, c));
}

/* This compiler keeps such values unasked. */
template <class Value> DEVICE Value kept(Value value) {
    return value;
}

/* One counter serves all loads. So where the compiler is unsure whether an old load has arrived, it waits for
 * the newest copies too. */
DEVICE void finish_loads() {
    __builtin_amdgcn_s_waitcnt(0);
}

/* gfx90a cannot copy 16 bytes a lane to shared memory in the background, so these copies end at once. */
DEVICE void copy_async(void *to, const void *from, bool present) {
    typedef uint32_t four_words __attribute__((ext_vector_type(4)));
    const four_words bytes = *(const four_words *)from;
    *(four_words *)to = present ? bytes : four_words{0, 0, 0, 0};
}

/* The bytes wait in registers, so the loads are in flight until they are landed. */
typedef uint32_t started_copy __attribute__((ext_vector_type(4)));

DEVICE started_copy start_copy(void *, const void *from, bool present) {
    return present ? *(const started_copy *)from : started_copy{0, 0, 0, 0};
}

DEVICE void land_copy(void *to, started_copy bytes) {
    *(started_copy *)to = bytes;
}

DEVICE void copy_commit() {
}

template <int PENDING> DEVICE void copy_wait() {
}

DEVICE void mfma_16x16x16(float (&sum)[4], const uint32_t (&a)[2], const uint32_t (&b)[2]) {
    typedef uint32_t two_words __attribute__((ext_vector_type(2)));
    typedef short four_bf16 __attribute__((ext_vector_type(4)));
    typedef float four_floats __attribute__((ext_vector_type(4)));
    const four_floats result =
        __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(__builtin_bit_cast(four_bf16, two_words{a[0], a[1]}),
                                                  __builtin_bit_cast(four_bf16, two_words{b[0], b[1]}),
                                                  four_floats{sum[0], sum[1], sum[2], sum[3]}, 0, 0, 0);
    UNROLL
    for (int i = 0; i < 4; i++)
        sum[i] = result[i];
}

#endif
