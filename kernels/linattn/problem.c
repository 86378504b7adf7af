#include "linattn/problem.h"

#include <math.h>

#include "harness/random.h"

static struct tensor *add_gradient(struct job *job, const struct tensor *input) {
    if (!input)
        return NULL;
    return job_add_tensor(job, arena_printf(job->arena, "d%s", input->name), TENSOR_OUTPUT, input->extents);
}

static void declare_tensors(struct problem *problem, bool backward, struct job *job) {
    const struct variant *variant = problem->variant;
    const struct shape *shape = &problem->shape;
    const struct extents vectors = EXTENTS(shape->batch, shape->tokens, shape->heads, shape->dim);
    const struct extents scalars = EXTENTS(shape->batch, shape->tokens, shape->heads);
    problem->q = job_add_tensor(job, "q", TENSOR_INPUT, vectors);
    problem->k = job_add_tensor(job, "k", TENSOR_INPUT, vectors);
    problem->v = job_add_tensor(job, "v", TENSOR_INPUT, vectors);
    if (variant_takes_g(variant))
        problem->g =
            job_add_tensor(job, "g", TENSOR_INPUT, variant->decay == DECAY_PER_TOKEN ? scalars : vectors);
    if (variant->delta)
        problem->beta = job_add_tensor(job, "beta", TENSOR_INPUT, scalars);
    if (variant->fused) {
        problem->a_log = job_add_tensor(job, "a_log", TENSOR_INPUT, EXTENTS(shape->heads));
        problem->bias = job_add_tensor(job, "bias", TENSOR_INPUT, EXTENTS(shape->heads, shape->dim));
    }
    if (variant->varlen) {
        problem->lengths = job_add_tensor(job, "lengths", TENSOR_INPUT, EXTENTS(shape->sequences));
        problem->lengths->type = ELEMENT_INT32;
    }
    problem->o = job_add_tensor(job, "o", TENSOR_OUTPUT, vectors);
    if (backward) {
        problem->d_o = job_add_tensor(job, "do", TENSOR_INPUT, vectors);
        problem->dq = add_gradient(job, problem->q);
        problem->dk = add_gradient(job, problem->k);
        problem->dv = add_gradient(job, problem->v);
        problem->dg = add_gradient(job, problem->g);
        problem->dbeta = add_gradient(job, problem->beta);
    }
}

/* The recurrence's own operations, whatever a kernel really does: for each token and head, one multiply-add
 * over the D x D state to write it, one to read it, and for the delta rule one to predict v. */
static double forward_operations(const struct problem *problem) {
    return (problem->variant->delta ? 6 : 4) * extents_product(&problem->q->extents) *
           (double)problem->shape.dim;
}

void problem_declare(struct problem *problem, bool backward, struct job *job) {
    declare_tensors(problem, backward, job);
    job->reference_bytes = problem_verify_bytes(problem, parallel_threads(job->device));

    const char *name = problem->variant->name;
    struct row forward = {name, PASS_FORWARD, .work = forward_operations(problem) / 1e9,
                          .rate_unit = "GFLOP/s"};
    LIST_PUSH(job->arena, &forward.outputs, problem->o);
    LIST_PUSH(job->arena, &job->rows, forward);
    if (!backward)
        return;
    /* Each product of the forward has two in the backward. */
    struct row both = {arena_printf(job->arena, "%s-bwd", name), PASS_FORWARD_AND_BACKWARD,
                       .work = 3 * forward.work, .rate_unit = forward.rate_unit};
    EACH (tensor, &job->tensors)
        if ((*tensor)->role == TENSOR_OUTPUT)
            LIST_PUSH(job->arena, &both.outputs, *tensor);
    LIST_PUSH(job->arena, &job->rows, both);
}

struct mapping {
    float *values;
    float (*function)(float);
};

static void apply_to_range(void *context, size_t first, size_t end) {
    const struct mapping *mapping = context;
    for (size_t i = first; i < end; i++)
        mapping->values[i] = mapping->function(mapping->values[i]);
}

static void apply(const struct tensor *tensor, float (*function)(float)) {
    tensor_in_pieces(tensor, apply_to_range, &(struct mapping){tensor->host, function});
}

static float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

static float log_sigmoid(float x) {
    return -log1pf(expf(-x));
}

static float mild_decay(float uniform) {
    return -0.1f * uniform;
}

static float zero(float unused) {
    (void)unused;
    return 0;
}

struct vectors {
    float *values;
    size_t length;
};

static void normalise_range(void *context, size_t first, size_t end) {
    const struct vectors *vectors = context;
    size_t length = vectors->length;
    for (float *row = vectors->values + first; row < vectors->values + end; row += length) {
        float squares = 0;
        for (size_t i = 0; i < length; i++)
            squares += row[i] * row[i];
        float scale = squares > 0 ? 1 / sqrtf(squares) : 0;
        for (size_t i = 0; i < length; i++)
            row[i] *= scale;
    }
}

static void normalise_rows(const struct tensor *tensor, size_t length) {
    size_t whole_rows = (PIECE_ELEMENTS / length + 1) * length;
    parallel_ranges(tensor->host_threads, tensor->count, whole_rows, normalise_range,
                    &(struct vectors){tensor->host, length});
}

/* What the fused variants do inside the kernel is done here for the others, untimed. */
static void prepare_inputs(const struct problem *problem, uint64_t seed) {
    const struct variant *variant = problem->variant;
    if (variant->delta) {
        normalise_rows(problem->k, problem->shape.dim);
        apply(problem->beta, sigmoid);
    }
    if (variant->delta && variant->decay == DECAY_PER_CHANNEL) {
        random_uniform(problem->g, seed);
        apply(problem->g, mild_decay);
    } else if (problem->g) {
        apply(problem->g, log_sigmoid);
    }
}

/* These stay in fp32. */
static void generate_gate_parameters(const struct problem *problem, uint64_t seed) {
    const struct tensor *parameters[] = {problem->a_log, problem->bias};
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (problem->variant->varlen)
            random_uniform(parameters[i], seed);
        else
            apply(parameters[i], zero);
    }
}

void problem_generate(const struct problem *problem, uint64_t seed) {
    const struct tensor *inputs[] = {problem->q, problem->k,    problem->v,
                                     problem->g, problem->beta, problem->d_o};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            random_normal(inputs[i], seed);
    if (problem->variant->fused)
        generate_gate_parameters(problem, seed);
    else
        prepare_inputs(problem, seed);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            apply(inputs[i], round_to_bf16);
    for (size_t i = 0; problem->lengths && i < problem->shape.sequences; i++)
        ((int32_t *)problem->lengths->host)[i] = (int32_t)shape_length(&problem->shape, i);
}
