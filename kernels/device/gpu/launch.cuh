/* Checked calls and launches, for the host's side of a .cu file. */
#ifndef KERNLAP_DEVICE_GPU_LAUNCH_CUH
#define KERNLAP_DEVICE_GPU_LAUNCH_CUH

#include "device/gpu/runtime.h"
#include "device/gpu/vendor.cuh"

inline int gpu_check(GPU(Error_t) status, const char *what, struct error *err) {
    if (status == GPU(Success))
        return 0;
    (void)GPU(GetLastError)(); /* or the next launch would be blamed for it */
    return fail_system(err, "%s: %s (%s)", what, GPU(GetErrorString)(status), GPU(GetErrorName)(status));
}

/* Calls cudaName or hipName. It is worth 0, or -1 with `err` set. */
#define GPU_CALL(err, name, ...) gpu_check(GPU(name)(__VA_ARGS__), GPU_RUNTIME_NAME #name, err)

struct grid {
    size_t blocks;
    int threads;
    size_t shared_bytes;
};

/* A fault inside the kernel shows only when the stream is next waited for. */
template <auto KERNEL, class Argument>
int gpu_launch(const char *name, grid size, gpu_stream *stream, const Argument &argument, struct error *err) {
    if (size.blocks > INT32_MAX || size.blocks > MOST_GRID_THREADS / (size_t)size.threads)
        return fail_input(err, "%s: %zu blocks are too many for one launch", name, size.blocks);
    static size_t allowed_bytes; /* one for each kernel; a process keeps to one device */
    if (size.shared_bytes > allowed_bytes) {
        if (gpu_check(allow_shared_bytes((const void *)KERNEL, (int)size.shared_bytes), name, err))
            return -1;
        allowed_bytes = size.shared_bytes;
    }
    GPU_LAUNCH(KERNEL, (unsigned)size.blocks, (unsigned)size.threads, size.shared_bytes,
               (GPU(Stream_t))stream, argument);
    return gpu_check(GPU(GetLastError)(), name, err);
}

#endif
