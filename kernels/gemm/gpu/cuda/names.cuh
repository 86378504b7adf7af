/* Our terms in cuBLAS's. */
#ifndef KERNLAP_GEMM_GPU_CUDA_NAMES_CUH
#define KERNLAP_GEMM_GPU_CUDA_NAMES_CUH

#include <cublasLt.h>
#include <cublas_v2.h>

#include "gemm/gpu/call.h"

inline int blas_check(cublasStatus_t status, const char *what, struct error *err) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return 0;
    return fail_system(err, "%s: %s (%s)", what, cublasGetStatusString(status), cublasGetStatusName(status));
}

/* Calls cublasName. It is worth 0, or -1 with `err` set. */
#define BLAS_CALL(err, name, ...) blas_check(cublas##name(__VA_ARGS__), "cublas" #name, err)

inline cudaDataType_t type_of(format given) {
    static_assert(FORMAT_FP64 == 0 && FORMAT_FP8 == 4 && FORMAT_INT4 == 7,
                  "the table is in the order of enum format");
    const cudaDataType_t types[] = {CUDA_R_64F,     CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF,
                                    CUDA_R_8F_E4M3, CUDA_R_32I, CUDA_R_8I,  CUDA_R_4I};
    return types[given];
}

inline cublasOperation_t operation_of(bool transposed) {
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

#endif
