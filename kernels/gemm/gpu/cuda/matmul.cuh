/* A product by cuBLASLt. No compute type promises tensor cores or their absence, so each kernel that its
 * heuristic offers is asked which instructions it uses. */
#ifndef KERNLAP_GEMM_GPU_CUDA_MATMUL_CUH
#define KERNLAP_GEMM_GPU_CUDA_MATMUL_CUH

#include "device/gpu/launch.cuh"
#include "gemm/gpu/cuda/names.cuh"
#include "gemm/gpu/cuda/tensor_cores.h"

constexpr uint64_t WORKSPACE_BYTES = 32 << 20; /* what NVIDIA recommends from Hopper on */
constexpr int MOST_OFFERS = 16;

struct matmul {
    cublasLtHandle_t handle;
    cudaStream_t stream;
    cublasLtMatmulDesc_t description;
    cublasLtMatrixLayout_t a, b, c;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulAlgo_t algorithm;
    void *workspace;
};

inline cublasComputeType_t compute_type_of(const arithmetic &wanted) {
    switch (wanted.sum) {
    case FORMAT_FP64:
        return CUBLAS_COMPUTE_64F;
    case FORMAT_FP16:
        return CUBLAS_COMPUTE_16F;
    case FORMAT_INT32:
        return CUBLAS_COMPUTE_32I;
    default:
        return wanted.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    }
}

inline int matmul_describe(matmul &made, const product &p, struct error *err) {
    const cudaDataType_t input = type_of(p.arithmetic.input);
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const uint64_t workspace = WORKSPACE_BYTES;
    const uint64_t allowed =
        p.arithmetic.tensor_cores ? UINT64_MAX : ~CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK;
    /* A kernel that splits K may otherwise add up the parts in the output's narrower format. */
    const uint32_t reductions = p.arithmetic.output == p.arithmetic.sum
                                    ? CUBLASLT_REDUCTION_SCHEME_MASK
                                    : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    /* As SuperBench has it: FP8's partial sums are not moved to full FP32 along the way. */
    const int8_t fast_sums = p.arithmetic.input == FORMAT_FP8;
    const bool failed =
        BLAS_CALL(err, LtMatmulDescCreate, &made.description, compute_type_of(p.arithmetic),
                  type_of(p.arithmetic.sum)) ||
        BLAS_CALL(err, LtMatmulDescSetAttribute, made.description, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                  sizeof transposed) ||
        BLAS_CALL(err, LtMatmulDescSetAttribute, made.description, CUBLASLT_MATMUL_DESC_FAST_ACCUM,
                  &fast_sums, sizeof fast_sums) ||
        BLAS_CALL(err, LtMatrixLayoutCreate, &made.a, input, p.k, p.m, p.k) ||
        BLAS_CALL(err, LtMatrixLayoutCreate, &made.b, input, p.k, p.n, p.k) ||
        BLAS_CALL(err, LtMatrixLayoutCreate, &made.c, type_of(p.arithmetic.output), p.m, p.n, p.m) ||
        BLAS_CALL(err, LtMatmulPreferenceCreate, &made.preference) ||
        BLAS_CALL(err, LtMatmulPreferenceSetAttribute, made.preference,
                  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace, sizeof workspace) ||
        BLAS_CALL(err, LtMatmulPreferenceSetAttribute, made.preference,
                  CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &reductions, sizeof reductions) ||
        BLAS_CALL(err, LtMatmulPreferenceSetAttribute, made.preference, CUBLASLT_MATMUL_PREF_IMPL_MASK,
                  &allowed, sizeof allowed);
    return failed ? -1 : 0;
}

inline int read_capability(int *capability, struct error *err) {
    int device, major, minor;
    if (GPU_CALL(err, GetDevice, &device) ||
        GPU_CALL(err, DeviceGetAttribute, &major, cudaDevAttrComputeCapabilityMajor, device) ||
        GPU_CALL(err, DeviceGetAttribute, &minor, cudaDevAttrComputeCapabilityMinor, device))
        return -1;
    *capability = 10 * major + minor;
    return 0;
}

inline int matmul_open(matmul &made, const product &p, cudaStream_t stream, const char **lack,
                       struct error *err) {
    int capability;
    if (read_capability(&capability, err))
        return -1;
    *lack = tensor_cores_lack(&p.arithmetic, capability);
    if (*lack)
        return 0;
    made.stream = stream;
    if (BLAS_CALL(err, LtCreate, &made.handle) || matmul_describe(made, p, err))
        return -1;
    cublasLtMatmulHeuristicResult_t offers[MOST_OFFERS];
    int count = 0;
    const cublasStatus_t status =
        cublasLtMatmulAlgoGetHeuristic(made.handle, made.description, made.a, made.b, made.c, made.c,
                                       made.preference, MOST_OFFERS, offers, &count);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
        count = 0;
    else if (blas_check(status, "cublasLtMatmulAlgoGetHeuristic", err))
        return -1;
    for (int i = 0; i < count; i++) {
        uint64_t flags;
        size_t written;
        if (offers[i].state != CUBLAS_STATUS_SUCCESS)
            continue;
        if (BLAS_CALL(err, LtMatmulAlgoCapGetAttribute, &offers[i].algo,
                      CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, &flags, sizeof flags, &written))
            return -1;
        const bool only_fma =
            (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_OP_TYPE_MASK) == CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA;
        if (only_fma != p.arithmetic.tensor_cores) {
            made.algorithm = offers[i].algo;
            return gpu_allocate(&made.workspace, WORKSPACE_BYTES, err);
        }
    }
    if (tensor_kernel_is_due(&p, capability))
        return fail_system(err,
                           "the device has tensor cores for this, but cuBLASLt %zu offers no kernel that "
                           "uses them (%s, %d others)",
                           cublasLtGetVersion(), cublasGetStatusName(status), count);
    *lack = "cuBLASLt offers no kernel of this kind for this device and shape";
    return 0;
}

inline int matmul_run(const matmul &chosen, format scale_format, const operands &o, struct error *err) {
    const double unit = 1, zero = 0; /* no bits set is zero in every format */
    alignas(double) char one[sizeof(double)];
    format_write(scale_format, one, &unit, 0, 1);
    return BLAS_CALL(err, LtMatmul, chosen.handle, chosen.description, one, o.a, chosen.a, o.b, chosen.b,
                     &zero, o.c, chosen.c, o.c, chosen.c, &chosen.algorithm, chosen.workspace,
                     WORKSPACE_BYTES, chosen.stream);
}

/* Clean-up cannot change a result, so its statuses are dropped. */
inline void matmul_close(const matmul &made) {
    const cublasLtMatrixLayout_t layouts[] = {made.a, made.b, made.c};
    for (const cublasLtMatrixLayout_t layout : layouts)
        if (layout)
            cublasLtMatrixLayoutDestroy(layout);
    if (made.preference)
        cublasLtMatmulPreferenceDestroy(made.preference);
    if (made.description)
        cublasLtMatmulDescDestroy(made.description);
    if (made.workspace)
        cudaFree(made.workspace);
    if (made.handle)
        cublasLtDestroy(made.handle);
}

#endif
