/* cuBLAS and hipBLAS, which differ here only in their names. By default neither rounds float32 to TF32. */
#include "collectives/gpu/calls.h"
#include "device/gpu/launch.cuh"

#ifdef __NVCC__
#include <cublas_v2.h>
#define BLAS(name) cublas##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#define BLAS_NAME "cublas"
#define blas_status_text cublasGetStatusString
#else
#include <hipblas/hipblas.h>
#define BLAS(name) hipblas##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#define BLAS_NAME "hipblas"
#define blas_status_text hipblasStatusToString
#endif

#define BLAS_CALL(err, name, ...) check(BLAS(name)(__VA_ARGS__), BLAS_NAME #name, err)

static BLAS(Handle_t) handle;

static int check(BLAS(Status_t) status, const char *call, struct error *err) {
    return status == BLAS_CONSTANT(STATUS_SUCCESS)
               ? 0
               : fail_system(err, "%s: %s", call, blas_status_text(status));
}

int blas_open(gpu_stream *stream, struct error *err) {
    return BLAS_CALL(err, Create, &handle) ? -1 : BLAS_CALL(err, SetStream, handle, (GPU(Stream_t))stream);
}

int blas_close(struct error *err) {
    return BLAS_CALL(err, Destroy, handle);
}

const char *blas_matmul_name(void) {
    return BLAS_NAME "Sgemm";
}

/* The libraries are column-major, in which this is c' = b' a'. */
int blas_matmul(float *c, const float *a, const float *b, int n, int k, int m, struct error *err) {
    const float one = 1, zero = 0;
    return BLAS_CALL(err, Sgemm, handle, BLAS_CONSTANT(OP_N), BLAS_CONSTANT(OP_N), m, n, k, &one, b, m, a, k,
                     &zero, c, m);
}
