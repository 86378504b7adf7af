#include "roofline/gpu/roofline.h"

#include <math.h>

#include "device/gpu/gpu.h"
#include "harness/random.h"
#include "roofline/gpu/call.h"

enum { ROW_COPY, ROW_PRODUCT, ROW_COUNT };
enum { DEFAULT_MEBIBYTES = 512, DEFAULT_STEPS = 4096, BLOCKS_PER_MULTIPROCESSOR = 4 };
enum { CELLS = PRODUCT_SIDE * PRODUCT_SIDE };

/* The factors are whole numbers up to this size, so that every sum is exact in fp32 however it is rounded. */
enum { LARGEST_FACTOR = 4, MOST_STEPS = (1 << 24) / (PRODUCT_SIDE * LARGEST_FACTOR * LARGEST_FACTOR) };

/* Below what one wrong bit makes of a copy or a sum. */
#define EXACT 1e-30

struct state {
    int mebibytes, steps; /* the options */
    const struct gpu_device *gpu;
    struct tensor *source, *a, *b, *result; /* those that the case has */
};

static int select_cases(void *context, struct arena *arena, const char *load, size_t *case_count,
                        struct error *err) {
    (void)arena, (void)load;
    struct state *state = context;
    if (state->steps > MOST_STEPS)
        return fail_input(err, "--steps: %d is more than the limit of %d", state->steps, MOST_STEPS);
    state->mebibytes = state->mebibytes ? state->mebibytes : DEFAULT_MEBIBYTES;
    state->steps = state->steps ? state->steps : DEFAULT_STEPS;
    *case_count = ROW_COUNT;
    return 0;
}

static struct row plan_copy(struct state *state, struct job *job) {
    size_t bytes = (size_t)state->mebibytes << 20;
    job->label = arena_printf(job->arena, "%d MiB", state->mebibytes);
    state->source = job_add_tensor(job, "source", TENSOR_INPUT, EXTENTS(bytes / ELEMENT_BYTES));
    state->result = job_add_tensor(job, "copy", TENSOR_OUTPUT, state->source->extents);
    return (struct row){"memory", ROW_COPY, .work = 2 * (double)bytes / 1e9, .rate_unit = "GB/s"};
}

static struct row plan_product(struct state *state, struct job *job) {
    size_t blocks = BLOCKS_PER_MULTIPROCESSOR * (size_t)state->gpu->facts.multiprocessors;
    job->label = arena_printf(job->arena, "%d steps", state->steps);
    state->source = NULL;
    state->a = job_add_tensor(job, "a", TENSOR_INPUT, EXTENTS(PRODUCT_SIDE, PRODUCT_CHAINS, PRODUCT_SIDE));
    state->b = job_add_tensor(job, "b", TENSOR_INPUT, EXTENTS(PRODUCT_SIDE, PRODUCT_SIDE));
    state->a->storage = state->b->storage = &storage_bf16;
    state->result =
        job_add_tensor(job, "sums", TENSOR_OUTPUT, EXTENTS(blocks, PRODUCT_WARPS, PRODUCT_CHAINS, CELLS));
    double operations = 2.0 * PRODUCT_SIDE * state->steps * extents_product(&state->result->extents);
    return (struct row){"tensor-cores", ROW_PRODUCT, .work = operations / 1e12, .rate_unit = "TFLOP/s"};
}

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)err;
    struct state *state = context;
    state->gpu = gpu_of(job->device);
    struct row row = case_index == ROW_COPY ? plan_copy(state, job) : plan_product(state, job);
    LIST_PUSH(job->arena, &row.outputs, state->result);
    LIST_PUSH(job->arena, &job->rows, row);
    return 0;
}

static void generate_factor(const struct tensor *factor, uint64_t seed) {
    float *values = factor->host;
    random_uniform(factor, seed);
    for (size_t i = 0; i < factor->count; i++)
        values[i] = roundf(LARGEST_FACTOR * (2 * values[i] - 1));
}

static void generate(void *context, uint64_t seed) {
    const struct state *state = context;
    if (state->source) {
        random_uniform(state->source, seed);
    } else {
        generate_factor(state->a, seed);
        generate_factor(state->b, seed);
    }
}

static int launch(void *context, const struct row *row, struct error *err) {
    const struct state *state = context;
    const struct tensor *result = state->result;
    if (row->kind == ROW_COPY)
        return roofline_copy(&(struct copy_call){result->device, state->source->device, result->host_bytes},
                             state->gpu->stream, err);
    const struct product_call call = {state->a->device, state->b->device, result->device,
                                      (int)result->extents.sizes[0], state->steps};
    return roofline_multiply(&call, state->gpu->stream, err);
}

static double expected_sum(const struct state *state, size_t index) {
    size_t chain = index / CELLS % PRODUCT_CHAINS, row = index % CELLS / PRODUCT_SIDE;
    const float *a = (const float *)state->a->host + (row * PRODUCT_CHAINS + chain) * PRODUCT_SIDE;
    const float *b = (const float *)state->b->host + index % PRODUCT_SIDE * PRODUCT_SIDE;
    double sum = 0;
    for (size_t i = 0; i < PRODUCT_SIDE; i++)
        sum += a[i] * b[i];
    return state->steps * sum;
}

static void verify(void *context, const struct row *row, struct verdict *verdict) {
    const struct state *state = context;
    const float *values = state->result->host;
    struct difference difference = {0};
    for (size_t i = 0; i < state->result->count; i++)
        difference_add(&difference, values[i],
                       row->kind == ROW_COPY ? ((const float *)state->source->host)[i]
                                             : expected_sum(state, i));
    verdict_check_difference(verdict, state->result->name, &difference, EXACT);
}

static const struct option_spec options[] = {
    {"mebibytes", "N", OPTION_COUNT, offsetof(struct state, mebibytes), "to copy; default 512"},
    {"steps", "N", OPTION_COUNT, offsetof(struct state, steps), "products in each sum; default 4096"},
};

const struct benchmark roofline_on_gpu = {
    .name = "roofline",
    .summary = "Memory bandwidth, and the tensor cores' rate for bf16 tiles.",
    .usage = "[options]",
    .notes = "The row memory counts bytes read and written. With --check this tests a device's health.",
    .options = options,
    .option_count = COUNT_OF(options),
    .state_size = sizeof(struct state),
    .select = select_cases,
    .plan = plan,
    .generate = generate,
    .launch = launch,
    .verify = verify,
};
