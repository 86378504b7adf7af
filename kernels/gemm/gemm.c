#include "gemm/gemm.h"

#include <math.h>

#include "base/hash.h"
#include "gemm/checksum.h"

const struct option_spec gemm_options[GEMM_OPTION_COUNT] = {
    {"variant", "A,B", OPTION_NAMES, offsetof(struct gemm, variants), "default: all"},
    {"shape", "LABEL", OPTION_TEXT, offsetof(struct gemm, shape), "see below"},
    {"own-kernels", NULL, OPTION_FLAG, offsetof(struct gemm, own_kernels), "never use the vendor's library"},
};

int gemm_select_precisions(void *state, struct arena *arena, const char *load, size_t *case_count,
                           struct error *err) {
    (void)load;
    struct gemm *gemm = state;
    int result = cases_of_precisions(arena, &gemm->cases, &gemm->variants, gemm->shape, err);
    *case_count = gemm->cases.count;
    return result;
}

int gemm_select_functions(void *state, struct arena *arena, const char *load, size_t *case_count,
                          struct error *err) {
    (void)load;
    struct gemm *gemm = state;
    int result = cases_of_functions(arena, &gemm->cases, &gemm->variants, gemm->shape, err);
    *case_count = gemm->cases.count;
    return result;
}

/* The harness knows only 32-bit elements, so any other format is packed into words that it leaves alone. */
static struct tensor *add_matrices(struct job *job, const struct product *product, const char *name,
                                   enum tensor_role role, int rows, int columns) {
    enum format format = role == TENSOR_INPUT ? product->arithmetic.input : product->arithmetic.output;
    struct extents extents =
        EXTENTS((size_t)product->batch, (size_t)columns, (size_t)rows * parts_of(product));
    if (format == FORMAT_FP32)
        return job_add_tensor(job, name, role, extents);
    double words = ceil(extents_product(&extents) * facts_of(format).bits / (8 * ELEMENT_BYTES));
    struct tensor *tensor = job_add_tensor(job, name, role, EXTENTS((size_t)fmin(words, 0x1p63)));
    tensor->type = ELEMENT_INT32;
    return tensor;
}

int gemm_plan(const struct gemm_engine *engine, struct gemm *gemm, size_t case_index, struct job *job,
              struct error *err) {
    const struct gemm_case *chosen = &gemm->cases.items[case_index];
    const struct product *p = gemm->product = &chosen->product;
    const struct strides strides = strides_of(p);
    gemm->engine = engine;
    gemm->prepared = NULL;
    gemm->a = add_matrices(job, p, "a", TENSOR_INPUT, strides.lda, p->transpose_a ? p->m : p->k);
    gemm->b = add_matrices(job, p, "b", TENSOR_INPUT, strides.ldb, p->transpose_b ? p->k : p->n);
    gemm->c = add_matrices(job, p, "c", TENSOR_OUTPUT, p->m, p->n);
    job->label = chosen->shape;
    job->reference_bytes = checksum_bytes(p);
    struct row row = {
        .name = chosen->variant,
        .work = (p->arithmetic.is_complex ? 8.0 : 2.0) * p->m * p->n * p->k * p->batch /
                engine->operations_in_unit,
        .rate_unit = p->arithmetic.sum == FORMAT_INT32 ? engine->integer_unit : engine->float_unit,
        .hot = true,
        .verified_again = true,
    };
    /* A function's default cases have one name between them. A given shape is a suite's axis. */
    if (p->function != FUNCTION_BEST && !gemm->shape) {
        job->label = "default case";
        pairs_set(job->arena, &row.params, "shape", chosen->shape);
    }
    if (engine->prepare(gemm, job, &row, err))
        return fail_within(err, "%s", row.name);
    if (!row.skipped && !checksum_can_judge(p))
        row.skipped = "K is too long for sums in this precision to be checked";
    LIST_PUSH(job->arena, &row.outputs, gemm->c);
    LIST_PUSH(job->arena, &job->rows, row);
    return 0;
}

struct filling {
    void *packed;
    enum format format;
    uint64_t stream;
};

/* Every bit of the format varies: constants draw less power, and so run at a higher clock. */
static void fill_range(void *context, size_t first, size_t end) {
    enum { AT_ONCE = 1024 };
    const struct filling *filling = context;
    double values[AT_ONCE], largest = fmax(facts_of(filling->format).largest_integer, 1);
    for (; first < end; first += AT_ONCE) {
        for (size_t i = 0; i < AT_ONCE; i++)
            values[i] = largest * ((double)(hash_mix(filling->stream + first + i) >> 11) * 0x1p-52 - 1);
        format_write(filling->format, filling->packed, values, first,
                     end - first < AT_ONCE ? end - first : AT_ONCE);
    }
}

static void fill(const struct tensor *tensor, enum format format, uint64_t seed) {
    struct filling filling = {tensor->host, format, hash_mix(hash_add(hash_mix(seed), tensor->name))};
    size_t count = tensor->host_bytes * 8 / (size_t)facts_of(format).bits;
    parallel_ranges(tensor->host_threads, count, PIECE_ELEMENTS, fill_range, &filling);
}

void gemm_generate(void *state, uint64_t seed) {
    const struct gemm *gemm = state;
    fill(gemm->a, gemm->product->arithmetic.input, seed);
    fill(gemm->b, gemm->product->arithmetic.input, seed);
}

int gemm_launch(void *state, const struct row *row, struct error *err) {
    (void)row;
    const struct gemm *gemm = state;
    return gemm->engine->multiply(gemm, &(struct operands){gemm->a->device, gemm->b->device, gemm->c->device},
                                  err);
}

void gemm_verify(void *state, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct gemm *gemm = state;
    checksum_verify(gemm->product, &(struct operands){gemm->a->host, gemm->b->host, gemm->c->host}, verdict);
}

void gemm_release(void *state) {
    struct gemm *gemm = state;
    if (gemm->engine->release)
        gemm->engine->release(gemm);
}
