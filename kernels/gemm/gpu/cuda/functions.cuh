/* The six functions of cuBLAS. */
#ifndef KERNLAP_GEMM_GPU_CUDA_FUNCTIONS_CUH
#define KERNLAP_GEMM_GPU_CUDA_FUNCTIONS_CUH

#include "gemm/gpu/cuda/names.cuh"

inline int call_function(cublasHandle_t handle, const product &p, const operands &o, struct error *err) {
    const cuComplex one = {1, 0}, zero = {0, 0};
    const cublasOperation_t op_a = operation_of(p.transpose_a), op_b = operation_of(p.transpose_b);
    const cudaDataType_t type = type_of(p.arithmetic.input);
    const strides s = strides_of(&p);
    switch (p.function) {
    case FUNCTION_SGEMM:
        return BLAS_CALL(err, Sgemm, handle, op_a, op_b, p.m, p.n, p.k, &one.x, (const float *)o.a, s.lda,
                         (const float *)o.b, s.ldb, &zero.x, (float *)o.c, s.ldc);
    case FUNCTION_SGEMM_BATCHED:
        return BLAS_CALL(err, SgemmStridedBatched, handle, op_a, op_b, p.m, p.n, p.k, &one.x,
                         (const float *)o.a, s.lda, s.a, (const float *)o.b, s.ldb, s.b, &zero.x,
                         (float *)o.c, s.ldc, s.c, p.batch);
    case FUNCTION_GEMM_EX:
        return BLAS_CALL(err, GemmEx, handle, op_a, op_b, p.m, p.n, p.k, &one.x, o.a, type, s.lda, o.b, type,
                         s.ldb, &zero.x, o.c, type, s.ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    case FUNCTION_GEMM_BATCHED_EX:
        return BLAS_CALL(err, GemmStridedBatchedEx, handle, op_a, op_b, p.m, p.n, p.k, &one.x, o.a, type,
                         s.lda, s.a, o.b, type, s.ldb, s.b, &zero.x, o.c, type, s.ldc, s.c, p.batch,
                         CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    case FUNCTION_CGEMM:
        return BLAS_CALL(err, Cgemm, handle, op_a, op_b, p.m, p.n, p.k, &one, (const cuComplex *)o.a, s.lda,
                         (const cuComplex *)o.b, s.ldb, &zero, (cuComplex *)o.c, s.ldc);
    default:
        return BLAS_CALL(err, Cgemm3mStridedBatched, handle, op_a, op_b, p.m, p.n, p.k, &one,
                         (const cuComplex *)o.a, s.lda, s.a, (const cuComplex *)o.b, s.ldb, s.b, &zero,
                         (cuComplex *)o.c, s.ldc, s.c, p.batch);
    }
}

#endif
