#include "gemm/gpu/engine.h"

#include "device/gpu/gpu.h"
#include "gemm/gemm.h"
#include "gemm/gpu/call.h"

struct route {
    struct gpu_stream *stream;
    struct gemm_library *library;
    bool own_kernel;
};

static int prepare(struct gemm *gemm, struct job *job, struct row *row, struct error *err) {
    struct gpu_device *gpu = gpu_of(job->device);
    const struct product *product = gemm->product;
    struct route *route = gemm->prepared = ARENA_NEW(job->arena, struct route);
    bool int4 = product->arithmetic.input == FORMAT_INT4; /* which no library has */
    route->stream = gpu->stream;
    /* A large product runs at the power limit, and a sick device's slow samples are the ones that show it. */
    if (!gpu->least_clock)
        gpu->timer.rule.least_clock = 0;
    if (int4 || gemm->own_kernels)
        row->skipped = "only the vendor's library has this product";
    else if (gemm_library_open(&route->library, product, gpu->stream, &row->skipped, err))
        return -1;
    if (row->skipped && product->function == FUNCTION_BEST && (int4 || !product->arithmetic.tensor_cores)) {
        row->skipped = gemm_own_lack(product, &gpu->facts);
        route->own_kernel = !row->skipped;
    }
    if (route->own_kernel)
        pairs_set(job->arena, &row->params, "kernel", "own");
    return 0;
}

static int multiply(const struct gemm *gemm, const struct operands *operands, struct error *err) {
    const struct route *route = gemm->prepared;
    return route->own_kernel ? gemm_own_multiply(gemm->product, operands, route->stream, err)
                             : gemm_library_multiply(route->library, gemm->product, operands, err);
}

static void release(struct gemm *gemm) {
    const struct route *route = gemm->prepared;
    if (route->library)
        gemm_library_close(route->library);
}

static int plan(void *state, size_t case_index, struct job *job, struct error *err) {
    static const struct gemm_engine engine = {prepare, multiply, release, 1e12, "TFLOP/s", "TOP/s"};
    return gemm_plan(&engine, state, case_index, job, err);
}

const struct benchmark gemm_on_gpu = {GEMM_MEMBERS, .option_count = GEMM_OPTION_COUNT, .plan = plan};
const struct benchmark blas_on_gpu = {BLAS_MEMBERS, .option_count = GEMM_COMMON_OPTIONS, .plan = plan};
