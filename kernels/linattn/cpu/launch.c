/* Runs the kernels over the segments of every head. */
#include "linattn/cpu/launch.h"

#include <math.h>
#include <string.h>

#include "device/cpu.h"
#include "linattn/cpu/kernel.h"
#include "linattn/cpu/sharing.h"
#include "linattn/linattn.h"

/* fp32 leaves errors near 1e-6. They grow with the length of a sequence that barely decays. */
#define TOLERANCE 1e-4
#define TOLERANCE_HOLDS_TO_TOKENS 16384.0

static const struct segment_kernels *const kernels_for[ISA_COUNT] = {
#ifdef __x86_64__
    [ISA_AVX512] = &segment_kernels_avx512,
    [ISA_AVX2] = &segment_kernels_avx2,
#endif
    [ISA_PORTABLE] = &segment_kernels_portable,
};

struct state {
    struct linattn linattn;
    const struct cpu_device *cpu;
    struct sharing sharing;
    struct tensor *states;      /* [threads][heads of the first group, which is the largest][state] */
    struct tensor *scratch;     /* [threads][workspace] */
    struct tensor *checkpoints; /* [heads of all sequences][segments][state]; NULL without a backward */
    struct tensor *residuals; /* [heads of all sequences][tokens][dim]; only for the delta rule's backward */
};

struct call {
    const struct state *state;
    const struct segment_kernels *kernels;
    bool training;
};

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    struct state *state = context;
    struct problem *problem = &state->linattn.problem;
    if (linattn_plan(&state->linattn, case_index, job, err))
        return -1;
    const struct shape *shape = &problem->shape;
    size_t heads = shape->sequences * shape->heads, longest = shape_longest(shape);
    problem->output_tolerance = TOLERANCE * fmax(1, (double)longest / TOLERANCE_HOLDS_TO_TOKENS);
    problem->gradient_tolerance = problem->output_tolerance;

    state->cpu = cpu_of(job->device);
    state->sharing = sharing_for(job->arena, problem, (size_t)state->cpu->threads);
    size_t tasks = state->sharing.tasks;
    size_t threads = (size_t)state->cpu->threads < tasks ? (size_t)state->cpu->threads : tasks;
    size_t floats = workspace_floats(shape->dim, problem->d_o ? longest : 0);
    state->scratch = job_add_tensor(job, "scratch", TENSOR_SCRATCH, EXTENTS(threads, floats));
    state->states = job_add_tensor(job, "states", TENSOR_SCRATCH,
                                   EXTENTS(threads, state->sharing.items[0].end, state_floats(shape->dim)));
    state->checkpoints = state->residuals = NULL;
    if (problem->d_o)
        state->checkpoints = job_add_tensor(job, "checkpoints", TENSOR_SCRATCH,
                                            EXTENTS(heads, segment_count(longest), state_floats(shape->dim)));
    if (problem->d_o && problem->variant->delta)
        state->residuals =
            job_add_tensor(job, "residuals", TENSOR_SCRATCH, EXTENTS(heads, longest, shape->dim));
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

static struct head head_at(const struct call *call, size_t sequence, size_t index) {
    const struct problem *problem = &call->state->linattn.problem;
    const struct shape *shape = &problem->shape;
    size_t number = sequence * shape->heads + index;
    size_t row = shape_start(shape, sequence) * shape->heads + index;
    return (struct head){
        .variant = problem->variant,
        .index = index,
        .tokens = shape_length(shape, sequence),
        .dim = shape->dim,
        .values = shape->dim,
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
        .checkpoints = call->training ? row_at(call->state->checkpoints, 1, number) : NULL,
        .residuals = call->training ? row_at(call->state->residuals, 1, number) : NULL,
    };
}

/* The heads that a thread is taking in turns. */
struct group {
    struct head heads[MOST_GROUPED_HEADS];
    size_t count, part, segments;
    float *scratch;
};

static struct group start_group(const struct call *call, size_t task, size_t thread) {
    const struct state *state = call->state;
    const struct shape *shape = &state->linattn.problem.shape;
    /* Neighbouring heads share cache lines, so threads that start together get different sequences. */
    const size_t number = task / state->sharing.parts, sequence = number % shape->sequences;
    const struct range heads = state->sharing.items[number / shape->sequences];
    struct group group = {.count = heads.end - heads.first,
                          .part = task % state->sharing.parts,
                          .scratch = row_at(state->scratch, 1, thread)};
    for (size_t i = 0; i < group.count; i++) {
        group.heads[i] = head_at(call, sequence, heads.first + i);
        group.heads[i].state = row_at(state->states, 1, thread) + i * state_floats(shape->dim);
        memset(group.heads[i].state, 0, state_floats(shape->dim) * sizeof(float));
    }
    group.segments = segment_count(shape_length(shape, sequence));
    return group;
}

/* Takes one segment of each head. The first head's `next_segment` follows, unless this is the `last`. */
static void run_segment(const struct group *group, const struct workspace *work, segment_kernel *kernel,
                        size_t segment, size_t next_segment, bool last) {
    const struct place after_all = {last ? NULL : group->heads, next_segment * SEGMENT};
    for (size_t i = 0; i < group->count; i++) {
        const struct place place = {&group->heads[i], segment * SEGMENT};
        kernel(place, i + 1 < group->count ? (struct place){place.head + 1, place.token} : after_all, work);
    }
}

static void run_forward(void *context, size_t task, size_t thread) {
    const struct call *call = context;
    struct group group = start_group(call, task, thread);
    const struct range columns = sharing_columns(group.heads->dim, group.part, call->state->sharing.parts);
    if (columns.first == columns.end)
        return;
    for (size_t i = 0; i < group.count; i++) {
        group.heads[i].first_value = columns.first;
        group.heads[i].values = columns.end - columns.first;
    }
    const struct workspace work = workspace_in(group.scratch, group.heads->dim, group.heads->values);
    for (size_t segment = 0; segment < group.segments; segment++)
        run_segment(&group, &work, call->kernels->forward, segment, segment + 1,
                    segment + 1 == group.segments);
}

static void run_backward(void *context, size_t task, size_t thread) {
    const struct call *call = context;
    const struct group group = start_group(call, task, thread);
    const struct range own =
        sharing_segments(group.heads->variant, group.segments, group.part, call->state->sharing.parts);
    if (own.first == own.end)
        return;
    const struct workspace work = workspace_in(group.scratch, group.heads->dim, group.heads->values);
    for (size_t segment = group.segments; segment-- > own.first;)
        run_segment(&group, &work, segment < own.end ? call->kernels->backward : call->kernels->skim, segment,
                    segment - 1, segment == own.first);
}

static int launch(void *context, const struct row *row, struct error *err) {
    (void)err;
    const struct state *state = context;
    struct call call = {state, kernels_for[state->cpu->isa],
                        .training = row->kind == PASS_FORWARD_AND_BACKWARD};
    pool_run(state->cpu->pool, run_forward, &call, state->sharing.tasks);
    if (call.training)
        pool_run(state->cpu->pool, run_backward, &call, state->sharing.tasks);
    return 0;
}

static const struct option_spec options[] = {LINATTN_OPTIONS};

const struct benchmark linattn_on_cpu = {
    LINATTN_DESCRIPTOR(options),
    .state_size = sizeof(struct state),
    .plan = plan,
    .launch = launch,
};
