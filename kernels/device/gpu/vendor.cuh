/* The one header through which GPU code reaches its vendor. CUDA, HIP and the tests' emulator each supply:
 *
 *     GPU(Name)                   the runtime's function, type or constant: cudaName or hipName
 *     GPU_LAUNCH                  a launch with one argument
 *     GPU_RUNTIME_NAME            "cuda" or "hip"
 *     GPU_KERNEL_MODULE           the name of its driver in Linux
 *     WARP                        the lanes in a warp. Nothing else may assume a number
 *     MOST_SHARED_BYTES           what one block may ask for, on every supported device
 *     MOST_GRID_THREADS           in one launch
 *     TIMING_EVENT_FLAGS, name_code, steady_rate, steady_ticks
 *     block_barrier, shuffle_xor, shared_bytes, cycle_count, fast_exp2, pack_bf16, fma_fp16_pairs
 *     copy_async, start_copy, land_copy, copy_commit, copy_wait, kept, finish_loads
 *     the matrix instructions that tile_nvidia.cuh or tile_amd.cuh wraps, and with the former
 * mma_m16n8k64_int4
 *
 * They hold only instructions and names, because no test without a GPU can run them. */
#ifndef KERNLAP_DEVICE_GPU_VENDOR_CUH
#define KERNLAP_DEVICE_GPU_VENDOR_CUH

#include <stddef.h>
#include <stdint.h>

#if defined(GPU_VENDOR_HEADER)
#include GPU_VENDOR_HEADER
#elif defined(__HIP__)
#include "device/gpu/vendor_hip.cuh"
#else
#include "device/gpu/vendor_cuda.cuh"
#endif

#endif
