/* cuBLAS makes the named functions' products, and cuBLASLt the others. A toolkit may come without them. */
#include "gemm/gpu/call.h"

#if __has_include(<cublasLt.h>)

#include "gemm/gpu/cuda/functions.cuh"
#include "gemm/gpu/cuda/matmul.cuh"

struct gemm_library {
    cublasHandle_t handle;
    matmul chosen;
};

int gemm_library_open(gemm_library **library, const product *p, gpu_stream *stream, const char **lack,
                      struct error *err) {
    gemm_library *made = *library = new gemm_library();
    if (p->function == FUNCTION_BEST)
        return matmul_open(made->chosen, *p, (cudaStream_t)stream, lack, err);
    /* By default a split K is added up in the output's format, which the checksum does not allow for. */
    return BLAS_CALL(err, Create, &made->handle) ||
                   BLAS_CALL(err, SetMathMode, made->handle,
                             CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) ||
                   BLAS_CALL(err, SetStream, made->handle, (cudaStream_t)stream)
               ? -1
               : 0;
}

int gemm_library_multiply(gemm_library *library, const product *p, const operands *matrices,
                          struct error *err) {
    return library->handle ? call_function(library->handle, *p, *matrices, err)
                           : matmul_run(library->chosen, p->arithmetic.sum, *matrices, err);
}

void gemm_library_close(gemm_library *library) {
    if (library->handle)
        cublasDestroy(library->handle);
    matmul_close(library->chosen);
    delete library;
}

#else

static int refuse(struct error *err) {
    return fail_system(err, "this program was built without cuBLAS; install it, and run make clean and make");
}

int gemm_library_open(gemm_library **, const product *, gpu_stream *, const char **, struct error *err) {
    return refuse(err);
}

int gemm_library_multiply(gemm_library *, const product *, const operands *, struct error *err) {
    return refuse(err);
}

void gemm_library_close(gemm_library *) {
}

#endif
