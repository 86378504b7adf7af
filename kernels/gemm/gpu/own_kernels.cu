/* The products that a vendor's library may lack. Each block makes one square of C. */
#include "device/gpu/launch.cuh"
#include "gemm/gpu/fma.cuh"
#ifdef GPU_TILES_NVIDIA
#include "gemm/gpu/int4.cuh"
#endif

const char *gemm_own_lack(const product *p, [[maybe_unused]] const gpu_facts *facts) {
    if (p->arithmetic.input != FORMAT_INT4)
        return p->arithmetic.input == FORMAT_FP16 && p->k % 2 ? "the own fp16 kernel needs an even K"
                                                              : nullptr;
#ifdef GPU_TILES_NVIDIA
    if (facts->capability >= 90)
        return "tensor cores have no INT4 from compute capability 9.0 on";
    return p->k % (PIECE * INT4_PER_UNIT) || p->k > INT4_LONGEST_K
               ? "the own INT4 kernel needs K to be a multiple of 32, up to 2^24"
               : nullptr;
#else
    return "AMD's matrix cores have no INT4";
#endif
}

template <class Math> static int launch_fma(const square_call &call, gpu_stream *stream, struct error *err) {
    const grid size = {squares_in(call), FMA_THREADS, sizeof(fma_slices<Math>)};
    return gpu_launch<multiply_by_fma<Math>>("multiply_by_fma", size, stream, call, err);
}

int gemm_own_multiply(const product *p, const operands *matrices, gpu_stream *stream, struct error *err) {
    const square_call call = {*matrices, p->m, p->n, p->k};
    switch (p->arithmetic.input) {
    case FORMAT_FP64:
        return launch_fma<plain_math<double>>(call, stream, err);
    case FORMAT_FP32:
        return launch_fma<plain_math<float>>(call, stream, err);
    case FORMAT_FP16:
        return launch_fma<fp16_math>(call, stream, err);
#ifdef GPU_TILES_NVIDIA
    case FORMAT_INT4:
        return gpu_launch<multiply_int4>(
            "multiply_int4", {squares_in(call), INT4_THREADS, sizeof(int4_stages)}, stream, call, err);
#endif
    default:
        return fail_system(err, "there is no own kernel for this precision");
    }
}
