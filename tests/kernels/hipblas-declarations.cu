/* Our own declarations of hipBLAS, against its real header. `make gpu-compile-check` compiles it.
 *
 * That header is older than hipblasComputeType_t, so the three BLAS_COMPUTE constants are not checked. */
#include <hip/hip_runtime.h>
#include <hip/library_types.h>
#include <hipblas/hipblas.h>
#include <type_traits>

#include "gemm/gpu/hip/hipblas.h"

/* How a type is passed: every pointer alike, and an integer or an enumeration by its size. */
template <class Type>
using passed_as =
    std::conditional_t<std::is_pointer_v<Type>, void *, std::integral_constant<size_t, sizeof(Type)>>;

template <class Result, class... Arguments>
auto convention(Result (*)(Arguments...)) -> passed_as<Result> (*)(passed_as<Arguments>...);

#define DECLARED_AS(function, ours)                                                                          \
    static_assert(std::is_same_v<decltype(convention(function)), decltype(convention((ours *)nullptr))>)

DECLARED_AS(hipblasCreate, blas_create);
DECLARED_AS(hipblasDestroy, blas_destroy);
DECLARED_AS(hipblasSetStream, blas_set_stream);
DECLARED_AS(hipblasStatusToString, blas_status_name);
DECLARED_AS(hipblasSgemm, blas_gemm);
DECLARED_AS(hipblasCgemm, blas_gemm);
DECLARED_AS(hipblasSgemmStridedBatched, blas_gemm_batched);
DECLARED_AS(hipblasGemmEx, blas_gemm_ex);
DECLARED_AS(hipblasGemmStridedBatchedEx, blas_gemm_batched_ex);

#define SAME(ours, theirs) static_assert((int)ours == (int)theirs)

SAME(0, HIPBLAS_STATUS_SUCCESS);
SAME(BLAS_OP_N, HIPBLAS_OP_N);
SAME(BLAS_OP_T, HIPBLAS_OP_T);
SAME(BLAS_GEMM_DEFAULT, HIPBLAS_GEMM_DEFAULT);
SAME(BLAS_R_32F, HIP_R_32F);
SAME(BLAS_R_64F, HIP_R_64F);
SAME(BLAS_R_16F, HIP_R_16F);
SAME(BLAS_R_8I, HIP_R_8I);
SAME(BLAS_R_32I, HIP_R_32I);
SAME(BLAS_R_16BF, HIP_R_16BF);
