/* The part of hipBLAS's binary interface that we use, from its API reference. With it, the build needs no
 * header of hipBLAS's. Every enumeration is an int, and a status of 0 is success. */
#ifndef KERNLAP_GEMM_GPU_HIP_HIPBLAS_H
#define KERNLAP_GEMM_GPU_HIP_HIPBLAS_H

enum { BLAS_OP_N = 111, BLAS_OP_T = 112, BLAS_GEMM_DEFAULT = 160 };
enum { BLAS_COMPUTE_32F = 2, BLAS_COMPUTE_64F = 7, BLAS_COMPUTE_32I = 9 };
enum { BLAS_R_32F = 0, BLAS_R_64F = 1, BLAS_R_16F = 2, BLAS_R_8I = 3, BLAS_R_32I = 10, BLAS_R_16BF = 14 };

typedef int blas_create(void **handle);
typedef int blas_destroy(void *handle);
typedef int blas_set_stream(void *handle, void *stream);
typedef const char *blas_status_name(int status);

typedef int blas_gemm(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a,
                      int lda, const void *b, int ldb, const void *beta, void *c, int ldc);
typedef int blas_gemm_batched(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                              const void *a, int lda, long long stride_a, const void *b, int ldb,
                              long long stride_b, const void *beta, void *c, int ldc, long long stride_c,
                              int batch);
typedef int blas_gemm_ex(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                         const void *a, int type_a, int lda, const void *b, int type_b, int ldb,
                         const void *beta, void *c, int type_c, int ldc, int compute_type, int algorithm);
typedef int blas_gemm_batched_ex(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                                 const void *a, int type_a, int lda, long long stride_a, const void *b,
                                 int type_b, int ldb, long long stride_b, const void *beta, void *c,
                                 int type_c, int ldc, long long stride_c, int batch, int compute_type,
                                 int algorithm);

#endif
