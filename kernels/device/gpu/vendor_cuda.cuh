/* CUDA, for compute capability 8.0 and later. Include vendor.cuh instead. */
#ifndef KERNLAP_DEVICE_GPU_VENDOR_CUDA_CUH
#define KERNLAP_DEVICE_GPU_VENDOR_CUDA_CUH

#include <cuda_runtime.h>
#include <stdio.h>

#define GPU(name) cuda##name
#define GPU_RUNTIME_NAME "cuda"
#define GPU_KERNEL_MODULE "nvidia"
#define GPU_LAUNCH(kernel, blocks, threads, shared, stream, argument)                                        \
    kernel<<<blocks, threads, shared, stream>>>(argument)
#define GPU_TILES_NVIDIA
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

constexpr int WARP = 32;
constexpr size_t MOST_SHARED_BYTES = 99 * 1024; /* 8.6, 8.9 and 12.0; the data-centre parts have more */
constexpr size_t MOST_GRID_THREADS = SIZE_MAX;

typedef cudaDeviceProp gpu_properties;
constexpr cudaDeviceAttr ATTRIBUTE_CLOCK_KHZ = cudaDevAttrClockRate;
constexpr cudaDeviceAttr ATTRIBUTE_MEMORY_CLOCK_KHZ = cudaDevAttrMemoryClockRate;

constexpr unsigned TIMING_EVENT_FLAGS = cudaEventDefault;

/* The architecture of the code that runs. Where the two versions differ, the driver compiled it from PTX. */
inline cudaError_t name_code(char *name, size_t size, const void *kernel, const gpu_properties &) {
    cudaFuncAttributes code = {};
    const cudaError_t status = cudaFuncGetAttributes(&code, kernel);
    if (code.ptxVersion == code.binaryVersion)
        snprintf(name, size, "sm_%d", code.binaryVersion);
    else
        snprintf(name, size, "sm_%d from compute_%d", code.binaryVersion, code.ptxVersion);
    return status;
}

/* The rate of steady_ticks, which no throttling changes. */
inline cudaError_t steady_rate(int *kilohertz) {
    *kilohertz = 1000000;
    return cudaSuccess;
}

DEVICE long long steady_ticks() {
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

/* A kernel gets no more than 48 KiB unless it asks. */
inline cudaError_t allow_shared_bytes(const void *kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

DEVICE void block_barrier() {
    __syncthreads();
}

DEVICE float shuffle_xor(float value, int lane_mask) {
    return __shfl_xor_sync(0xffffffffu, value, lane_mask);
}

DEVICE void *shared_bytes() {
    extern __shared__ uint4 dynamic_shared[];
    return dynamic_shared;
}

DEVICE long long cycle_count() {
    return clock64();
}

DEVICE float fast_exp2(float x) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

/* To nearest, ties to even. The instruction takes the upper half first. */
DEVICE uint32_t pack_bf16(float low, float high) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

/* a b + c in each half of the words. */
DEVICE uint32_t fma_fp16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

/* The value, hidden from the optimiser, which would rather work it out again in each pass of a loop than keep
 * it in a register. */
template <class Value> DEVICE Value kept(Value value) {
    if constexpr (sizeof value == 8)
        asm("" : "+l"(value));
    else
        asm("" : "+r"(value));
    return value;
}

/* A hint that this is the place to wait for the thread's ordinary loads. Here the hardware tracks each
 * register. */
DEVICE void finish_loads() {
}

DEVICE uint32_t shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

/* Starts to copy 16 aligned bytes from global to shared memory, or to write zeros if they are not `present`.
 */
DEVICE void copy_async(void *to, const void *from, bool present) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(shared_address(to)), "l"(__cvta_generic_to_global(from)), "r"(present ? 16 : 0)
                 : "memory");
}

/* The same in two halves, between which a thread may work. `from` may be anything unless it is `present`. The
 * copy joins the group in which it is landed. Here the hardware needs no second half. */
struct started_copy {};

DEVICE started_copy start_copy(void *to, const void *from, bool present) {
    asm volatile("{ .reg .pred absent; setp.eq.u32 absent, %2, 0;"
                 "cp.async.cg.shared.global [%0], [%1], 16, absent; }"
                 :
                 : "r"(shared_address(to)), "l"(__cvta_generic_to_global(from)), "r"((uint32_t)present)
                 : "memory");
    return {};
}

DEVICE void land_copy(void *, started_copy) {
}

/* Closes a group of this thread's copies. */
DEVICE void copy_commit() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits for all but this thread's newest PENDING groups. Other threads see the bytes after a barrier. */
template <int PENDING> DEVICE void copy_wait() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

DEVICE void ldmatrix_x4(uint32_t (&to)[4], const void *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
}

DEVICE void ldmatrix_x4_trans(uint32_t (&to)[4], const void *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
}

DEVICE void mma_m16n8k16(float *sum, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

DEVICE void mma_m16n8k64_int4(int32_t *sum, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    asm volatile("mma.sync.aligned.m16n8k64.row.col.s32.s4.s4.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#endif
