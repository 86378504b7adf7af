#include "gemm/cpu/openblas.h"

#include <stdlib.h>

#include "device/cpu.h"
#include "device/library.h"
#include "gemm/gemm.h"

/* From the CBLAS standard. */
enum { COLUMN_MAJOR = 102, AS_STORED = 111, TRANSPOSED = 112 };

#define CBLAS_GEMM_PARAMETERS(scalar)                                                                        \
    int order, int op_a, int op_b, int m, int n, int k, scalar alpha, const void *a, int lda, const void *b, \
        int ldb, scalar beta, void *c, int ldc

struct openblas {
    void (*sgemm)(CBLAS_GEMM_PARAMETERS(float));
    void (*dgemm)(CBLAS_GEMM_PARAMETERS(double));
    void (*cgemm)(CBLAS_GEMM_PARAMETERS(const float *)); /* or cgemm3m */
    void (*set_threads)(int threads);
};

static const char *lack_of(const struct product *product) {
    if (product->arithmetic.tensor_cores)
        return "a CPU has no tensor cores";
    return product->arithmetic.input == FORMAT_FP16 ? "OpenBLAS has no fp16 product" : NULL;
}

/* It is not linked, because its threads would start with the program and disturb the other benchmarks. */
static int prepare(struct gemm *gemm, struct job *job, struct row *row, struct error *err) {
    const struct cpu_device *cpu = cpu_of(job->device);
    if (cpu->wanted_isa)
        return fail_input(err, "--isa: OpenBLAS chooses its own kernels; set OPENBLAS_CORETYPE instead");
    row->skipped = lack_of(gemm->product);
    if (row->skipped)
        return 0;
    struct openblas *blas = gemm->prepared = ARENA_NEW(job->arena, struct openblas);
    const struct library_function functions[] = {
        {"cblas_sgemm", &blas->sgemm},
        {"cblas_dgemm", &blas->dgemm},
        {gemm->product->function == FUNCTION_CGEMM3M_BATCHED ? "cblas_cgemm3m" : "cblas_cgemm", &blas->cgemm},
        {"openblas_set_num_threads", &blas->set_threads},
    };
    const char *file = getenv("KERNLAP_OPENBLAS");
    if (library_load(file && *file ? file : "libopenblas.so.0", functions, COUNT_OF(functions), err))
        return fail_within(err, "install OpenBLAS, or name its library in KERNLAP_OPENBLAS");
    blas->set_threads(cpu->threads);
    return 0;
}

static int multiply(const struct gemm *gemm, const struct operands *operands, struct error *err) {
    (void)err;
    static const float one[] = {1, 0}, zero[] = {0, 0};
    const struct openblas *blas = gemm->prepared;
    const struct product *p = gemm->product;
    const struct strides s = strides_of(p);
    int op_a = p->transpose_a ? TRANSPOSED : AS_STORED, op_b = p->transpose_b ? TRANSPOSED : AS_STORED;
    long long bytes = (long long)parts_of(p) * facts_of(p->arithmetic.input).bits / 8;
    for (int i = 0; i < p->batch; i++) {
        const char *a = (const char *)operands->a + i * s.a * bytes,
                   *b = (const char *)operands->b + i * s.b * bytes;
        char *c = (char *)operands->c + i * s.c * bytes;
        if (p->arithmetic.is_complex)
            blas->cgemm(COLUMN_MAJOR, op_a, op_b, p->m, p->n, p->k, one, a, s.lda, b, s.ldb, zero, c, s.ldc);
        else if (p->arithmetic.input == FORMAT_FP64)
            blas->dgemm(COLUMN_MAJOR, op_a, op_b, p->m, p->n, p->k, 1, a, s.lda, b, s.ldb, 0, c, s.ldc);
        else
            blas->sgemm(COLUMN_MAJOR, op_a, op_b, p->m, p->n, p->k, 1, a, s.lda, b, s.ldb, 0, c, s.ldc);
    }
    return 0;
}

static int plan(void *state, size_t case_index, struct job *job, struct error *err) {
    static const struct gemm_engine engine = {prepare, multiply, NULL, 1e9, "GFLOP/s", "GOP/s"};
    return gemm_plan(&engine, state, case_index, job, err);
}

const struct benchmark gemm_on_cpu = {GEMM_MEMBERS, .option_count = GEMM_COMMON_OPTIONS, .plan = plan};
const struct benchmark blas_on_cpu = {BLAS_MEMBERS, .option_count = GEMM_COMMON_OPTIONS, .plan = plan};
