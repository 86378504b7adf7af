/* Products by hipBLAS, which is loaded at run time. */
#include "device/library.h"
#include "gemm/gpu/call.h"
#include "gemm/gpu/hip/hipblas.h"

struct gemm_library {
    void *handle;
    blas_create *create;
    blas_destroy *destroy;
    blas_set_stream *set_stream;
    blas_status_name *status_name;
    blas_gemm *sgemm, *cgemm;
    blas_gemm_batched *sgemm_batched;
    blas_gemm_ex *gemm_ex;
    blas_gemm_batched_ex *gemm_batched_ex;
};

static int load(gemm_library &blas, const char *file, const char *gemm_ex, const char *gemm_batched_ex,
                struct error *err) {
    const library_function functions[] = {
        {"hipblasCreate", &blas.create},
        {"hipblasDestroy", &blas.destroy},
        {"hipblasSetStream", &blas.set_stream},
        {"hipblasStatusToString", &blas.status_name},
        {"hipblasSgemm", &blas.sgemm},
        {"hipblasCgemm", &blas.cgemm},
        {"hipblasSgemmStridedBatched", &blas.sgemm_batched},
        {gemm_ex, &blas.gemm_ex},
        {gemm_batched_ex, &blas.gemm_batched_ex},
    };
    return library_load(file, functions, sizeof functions / sizeof *functions, err);
}

static int check(const gemm_library &blas, int status, const char *what, struct error *err) {
    return status ? fail_system(err, "%s: %s", what, blas.status_name(status)) : 0;
}

static const char *lack_of(const product &p) {
    if (p.function == FUNCTION_CGEMM3M_BATCHED)
        return "hipBLAS has no 3m product";
    if (p.function == FUNCTION_BEST && !p.arithmetic.tensor_cores)
        return "hipBLAS cannot be kept off the matrix cores";
    if (p.arithmetic.tf32)
        return "hipBLAS has no TF32 compute type on AMD";
    return p.arithmetic.input == FORMAT_FP8 ? "hipBLAS has no FP8 product" : nullptr;
}

int gemm_library_open(gemm_library **library, const product *p, gpu_stream *stream, const char **lack,
                      struct error *err) {
    *lack = lack_of(*p);
    if (*lack)
        return 0;
    gemm_library &blas = *(*library = new gemm_library());
    /* Under ROCm 6 the plain names take older enumerations. */
    struct error of_older;
    if (load(blas, "libhipblas.so.3", "hipblasGemmEx", "hipblasGemmStridedBatchedEx", err) &&
        load(blas, "libhipblas.so.2", "hipblasGemmEx_v2", "hipblasGemmStridedBatchedEx_v2", &of_older))
        return fail_within(err, "the hipBLAS of ROCm 6 or 7 is needed: %s", of_older.message);
    if (check(blas, blas.create(&blas.handle), "hipblasCreate", err))
        return -1;
    return check(blas, blas.set_stream(blas.handle, stream), "hipblasSetStream", err);
}

static int type_of(format given) {
    switch (given) {
    case FORMAT_FP64:
        return BLAS_R_64F;
    case FORMAT_FP16:
        return BLAS_R_16F;
    case FORMAT_BF16:
        return BLAS_R_16BF;
    case FORMAT_INT8:
        return BLAS_R_8I;
    case FORMAT_INT32:
        return BLAS_R_32I;
    default:
        return BLAS_R_32F;
    }
}

static int call(const gemm_library &blas, const product &p, const operands &o) {
    const format sum = p.arithmetic.sum;
    const double unit[] = {1, 0}, zero[] = {0, 0}; /* no bits set is zero in every format */
    alignas(double) char one[sizeof unit];
    format_write(sum, one, unit, 0, 2);
    const int op_a = p.transpose_a ? BLAS_OP_T : BLAS_OP_N, op_b = p.transpose_b ? BLAS_OP_T : BLAS_OP_N;
    const int in = type_of(p.arithmetic.input), out = type_of(p.arithmetic.output);
    const int compute = sum == FORMAT_FP64    ? BLAS_COMPUTE_64F
                        : sum == FORMAT_INT32 ? BLAS_COMPUTE_32I
                                              : BLAS_COMPUTE_32F;
    const strides s = strides_of(&p);
    switch (p.function) {
    case FUNCTION_SGEMM:
    case FUNCTION_CGEMM:
        return (p.arithmetic.is_complex ? blas.cgemm : blas.sgemm)(
            blas.handle, op_a, op_b, p.m, p.n, p.k, one, o.a, s.lda, o.b, s.ldb, zero, o.c, s.ldc);
    case FUNCTION_SGEMM_BATCHED:
        return blas.sgemm_batched(blas.handle, op_a, op_b, p.m, p.n, p.k, one, o.a, s.lda, s.a, o.b, s.ldb,
                                  s.b, zero, o.c, s.ldc, s.c, p.batch);
    case FUNCTION_GEMM_BATCHED_EX:
        return blas.gemm_batched_ex(blas.handle, op_a, op_b, p.m, p.n, p.k, one, o.a, in, s.lda, s.a, o.b, in,
                                    s.ldb, s.b, zero, o.c, out, s.ldc, s.c, p.batch, compute,
                                    BLAS_GEMM_DEFAULT);
    default:
        return blas.gemm_ex(blas.handle, op_a, op_b, p.m, p.n, p.k, one, o.a, in, s.lda, o.b, in, s.ldb, zero,
                            o.c, out, s.ldc, compute, BLAS_GEMM_DEFAULT);
    }
}

int gemm_library_multiply(gemm_library *library, const product *p, const operands *matrices,
                          struct error *err) {
    return check(*library, call(*library, *p, *matrices), "hipBLAS's product", err);
}

void gemm_library_close(gemm_library *library) {
    if (library->handle)
        library->destroy(library->handle);
    delete library;
}
