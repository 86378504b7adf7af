/* A shared library with the functions that we call in hipBLAS, as plain loops. It knows their arguments from
 * our own declarations, so it tests what we pass and not whether those are hipBLAS's. */
#include <complex.h>
#include <stdlib.h>

#include "gemm/format.h"
#include "gemm/gpu/hip/hipblas.h"

enum { STATUS_NOT_SUPPORTED = 7, C_32F = 4 };

blas_create hipblasCreate;
blas_destroy hipblasDestroy;
blas_set_stream hipblasSetStream;
blas_status_name hipblasStatusToString;
blas_gemm hipblasSgemm, hipblasCgemm;
blas_gemm_batched hipblasSgemmStridedBatched;
blas_gemm_ex hipblasGemmEx;
blas_gemm_batched_ex hipblasGemmStridedBatchedEx;

/* A handle is an allocation, so that one left over shows as a leak. */
int hipblasCreate(void **handle) {
    *handle = calloc(1, sizeof(void *));
    return !*handle;
}

int hipblasDestroy(void *handle) {
    free(handle);
    return 0;
}

int hipblasSetStream(void *handle, void *stream) {
    *(void **)handle = stream;
    return 0;
}

const char *hipblasStatusToString(int status) {
    return status == STATUS_NOT_SUPPORTED ? "HIPBLAS_STATUS_NOT_SUPPORTED" : "HIPBLAS_STATUS_UNKNOWN";
}

static const enum format formats[] = {
    [BLAS_R_32F] = FORMAT_FP32,  [BLAS_R_64F] = FORMAT_FP64, [BLAS_R_16F] = FORMAT_FP16,
    [BLAS_R_8I] = FORMAT_INT8,   [C_32F] = FORMAT_FP32,      [BLAS_R_32I] = FORMAT_INT32,
    [BLAS_R_16BF] = FORMAT_BF16,
};

static double complex element(int type, const void *packed, long long index) {
    size_t parts = type == C_32F ? 2 : 1;
    double value[2] = {0};
    format_read(formats[type], value, packed, (size_t)index * parts, parts);
    return value[0] + value[1] * I;
}

/* $MOCK_HIPBLAS is "refuse", or "short" to leave out each sum's last term. */
int hipblasGemmStridedBatchedEx(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                                const void *a, int type_a, int lda, long long stride_a, const void *b,
                                int type_b, int ldb, long long stride_b, const void *beta, void *c,
                                int type_c, int ldc, long long stride_c, int batch, int compute_type,
                                int algorithm) {
    const char *fault = getenv("MOCK_HIPBLAS");
    int scale_type = compute_type == BLAS_COMPUTE_64F   ? BLAS_R_64F
                     : compute_type == BLAS_COMPUTE_32I ? BLAS_R_32I
                     : type_c == C_32F                  ? C_32F
                                                        : BLAS_R_32F;
    if ((fault && *fault == 'r') || !*(void **)handle || algorithm != BLAS_GEMM_DEFAULT ||
        element(scale_type, beta, 0) != 0)
        return STATUS_NOT_SUPPORTED;
    size_t parts = type_c == C_32F ? 2 : 1;
    for (long long cell = 0; cell < (long long)batch * n * m; cell++) {
        long long i = cell % m, j = cell / m % n, index = cell / m / n;
        double complex sum = 0;
        for (long long l = 0; l < k - (fault != NULL); l++)
            sum += element(type_a, a, index * stride_a + (op_a == BLAS_OP_T ? i * lda + l : l * lda + i)) *
                   element(type_b, b, index * stride_b + (op_b == BLAS_OP_T ? l * ldb + j : j * ldb + l));
        sum *= element(scale_type, alpha, 0);
        format_write(formats[type_c], c, (double[]){creal(sum), cimag(sum)},
                     (size_t)(index * stride_c + j * ldc + i) * parts, parts);
    }
    return 0;
}

int hipblasGemmEx(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a,
                  int type_a, int lda, const void *b, int type_b, int ldb, const void *beta, void *c,
                  int type_c, int ldc, int compute_type, int algorithm) {
    return hipblasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, 0, b, type_b, ldb,
                                       0, beta, c, type_c, ldc, 0, 1, compute_type, algorithm);
}

int hipblasSgemmStridedBatched(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                               const void *a, int lda, long long stride_a, const void *b, int ldb,
                               long long stride_b, const void *beta, void *c, int ldc, long long stride_c,
                               int batch) {
    return hipblasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, BLAS_R_32F, lda, stride_a, b,
                                       BLAS_R_32F, ldb, stride_b, beta, c, BLAS_R_32F, ldc, stride_c, batch,
                                       BLAS_COMPUTE_32F, BLAS_GEMM_DEFAULT);
}

int hipblasSgemm(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a,
                 int lda, const void *b, int ldb, const void *beta, void *c, int ldc) {
    return hipblasSgemmStridedBatched(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc,
                                      0, 1);
}

int hipblasCgemm(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a,
                 int lda, const void *b, int ldb, const void *beta, void *c, int ldc) {
    return hipblasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, C_32F, lda, b, C_32F, ldb, beta, c, C_32F,
                         ldc, BLAS_COMPUTE_32F, BLAS_GEMM_DEFAULT);
}
