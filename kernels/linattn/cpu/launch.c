/* Shares the heads of every sequence among the threads. They are independent, so the result is the same to
 * the bit at any thread count. */
#include "linattn/cpu/launch.h"

#include <math.h>

#include "device/cpu.h"
#include "linattn/cpu/kernel.h"
#include "linattn/linattn.h"

/* fp32 leaves errors near 1e-6. They grow with the length of a sequence that barely decays. */
#define TOLERANCE 1e-4
#define TOLERANCE_HOLDS_TO_TOKENS 16384.0

static const struct head_kernels *const kernels_for[ISA_COUNT] = {
#ifdef __x86_64__
    [ISA_AVX512] = &head_kernels_avx512,
    [ISA_AVX2] = &head_kernels_avx2,
#endif
    [ISA_PORTABLE] = &head_kernels_portable,
};

struct state {
    struct linattn linattn;
    const struct cpu_device *cpu;
    struct tensor *scratch;     /* [threads][workspace] */
    struct tensor *checkpoints; /* [heads of all sequences][segments][state]; NULL without a backward */
    struct tensor *residuals; /* [heads of all sequences][tokens][dim]; only for the delta rule's backward */
};

struct call {
    const struct state *state;
    head_kernel *kernel;
    bool training;
};

static size_t task_count(const struct shape *shape) {
    return shape->sequences * shape->heads;
}

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    struct state *state = context;
    struct problem *problem = &state->linattn.problem;
    if (linattn_plan(&state->linattn, case_index, job, err))
        return -1;
    const struct shape *shape = &problem->shape;
    size_t tasks = task_count(shape), longest = shape_longest(shape);
    problem->output_tolerance = TOLERANCE * fmax(1, (double)longest / TOLERANCE_HOLDS_TO_TOKENS);
    problem->gradient_tolerance = problem->output_tolerance;

    state->cpu = cpu_of(job->device);
    size_t threads = (size_t)state->cpu->threads < tasks ? (size_t)state->cpu->threads : tasks;
    size_t floats = workspace_floats(shape->dim, problem->d_o ? longest : 0);
    state->scratch = job_add_tensor(job, "scratch", TENSOR_SCRATCH, EXTENTS(threads, floats));
    state->checkpoints = state->residuals = NULL;
    if (problem->d_o)
        state->checkpoints =
            job_add_tensor(job, "checkpoints", TENSOR_SCRATCH,
                           EXTENTS(tasks, checkpoint_count(longest), state_floats(shape->dim)));
    if (problem->d_o && problem->variant->delta)
        state->residuals =
            job_add_tensor(job, "residuals", TENSOR_SCRATCH, EXTENTS(tasks, longest, shape->dim));
    return 0;
}

/* The start of a row of a tensor whose first `axes` axes are taken as one. NULL stays NULL. */
static float *row_at(const struct tensor *tensor, size_t axes, size_t row) {
    if (!tensor)
        return NULL;
    for (size_t axis = axes; axis < tensor->extents.rank; axis++)
        row *= tensor->extents.sizes[axis];
    return (float *)tensor->device + row;
}

static void run_head(void *context, size_t task, size_t thread) {
    const struct call *call = context;
    const struct problem *problem = &call->state->linattn.problem;
    const struct shape *shape = &problem->shape;
    /* Neighbouring heads share cache lines, so threads that start together get different sequences. */
    size_t sequence = task % shape->sequences, index = task / shape->sequences;
    size_t row = shape_start(shape, sequence) * shape->heads + index;
    const struct head head = {
        .variant = problem->variant,
        .index = index,
        .tokens = shape_length(shape, sequence),
        .dim = shape->dim,
        .stride = shape->heads * shape->dim,
        .scalar_stride = shape->heads,
        .q = row_at(problem->q, 3, row),
        .k = row_at(problem->k, 3, row),
        .v = row_at(problem->v, 3, row),
        .g = row_at(problem->g, 3, row),
        .beta = row_at(problem->beta, 3, row),
        .a_log = row_at(problem->a_log, 1, index),
        .bias = row_at(problem->bias, 1, index),
        .d_o = row_at(problem->d_o, 3, row),
        .o = row_at(problem->o, 3, row),
        .dq = row_at(problem->dq, 3, row),
        .dk = row_at(problem->dk, 3, row),
        .dv = row_at(problem->dv, 3, row),
        .dg = row_at(problem->dg, 3, row),
        .dbeta = row_at(problem->dbeta, 3, row),
        .checkpoints = call->training ? row_at(call->state->checkpoints, 1, task) : NULL,
        .residuals = call->training ? row_at(call->state->residuals, 1, task) : NULL,
    };
    call->kernel(&head, row_at(call->state->scratch, 1, thread));
}

static int launch(void *context, const struct row *row, struct error *err) {
    (void)err;
    const struct state *state = context;
    const struct head_kernels *kernels = kernels_for[state->cpu->isa];
    size_t tasks = task_count(&state->linattn.problem.shape);
    bool training = row->kind == PASS_FORWARD_AND_BACKWARD;
    pool_run(state->cpu->pool, run_head, &(struct call){state, kernels->forward, training}, tasks);
    if (training)
        pool_run(state->cpu->pool, run_head, &(struct call){state, kernels->backward, training}, tasks);
    return 0;
}

static const struct option_spec options[] = {LINATTN_OPTIONS};

const struct benchmark linattn_on_cpu = {
    LINATTN_DESCRIPTOR(options),
    .state_size = sizeof(struct state),
    .plan = plan,
    .launch = launch,
};
