/* Stands in for hipBLAS's header: the few calls that we make, with their published signatures. */
#ifndef KERNLAP_TESTS_COLLECTIVES_HIPBLAS_HIPBLAS_H
#define KERNLAP_TESTS_COLLECTIVES_HIPBLAS_HIPBLAS_H

#include "../timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void *hipblasHandle_t;
typedef enum { HIPBLAS_STATUS_SUCCESS = 0, HIPBLAS_STATUS_INVALID_VALUE = 3 } hipblasStatus_t;
typedef enum { HIPBLAS_OP_N = 111 } hipblasOperation_t;

const char *hipblasStatusToString(hipblasStatus_t status);
hipblasStatus_t hipblasCreate(hipblasHandle_t *handle);
hipblasStatus_t hipblasDestroy(hipblasHandle_t handle);
hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream);
hipblasStatus_t hipblasSgemm(hipblasHandle_t handle, hipblasOperation_t a_operation,
                             hipblasOperation_t b_operation, int m, int n, int k, const float *alpha,
                             const float *a, int lda, const float *b, int ldb, const float *beta, float *c,
                             int ldc);

#ifdef __cplusplus
}
#endif

#endif
