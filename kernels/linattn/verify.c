/* Takes heads out of a problem's tensors, runs the reference on them, and compares. */
#include <math.h>

#include "linattn/problem.h"
#include "linattn/reference.h"

/* Heads are compared until the reference has updated this many state elements: a fraction of a second. */
#define REFERENCE_BUDGET 0x1p26

/* Whatever the budget, this many sequences are each seen once. */
enum { SEQUENCES_ALWAYS_SEEN = 8 };

enum { OUTPUT_COUNT = 6 };

/* One head of one sequence. */
struct slice {
    const struct shape *shape;
    size_t first_token, tokens, head;
};

/* The tensor has either one value for each token and head, or `dim` of them. */
static size_t values_per_token(const struct tensor *tensor, const struct slice *slice) {
    return tensor->extents.rank == 4 ? slice->shape->dim : 1;
}

static const float *values_at(const struct tensor *tensor, const struct slice *slice, size_t token) {
    size_t row = (slice->first_token + token) * slice->shape->heads + slice->head;
    return (const float *)tensor->host + row * values_per_token(tensor, slice);
}

/* Writes `width` values for each token, repeating the tensor's if it has only one. */
static void extract(double *to, size_t width, const struct tensor *tensor, const struct slice *slice) {
    for (size_t t = 0; tensor && t < slice->tokens; t++) {
        const float *from = values_at(tensor, slice, t);
        for (size_t i = 0; i < width; i++)
            to[t * width + i] = from[values_per_token(tensor, slice) == 1 ? 0 : i];
    }
}

/* The reverse: where the tensor has one value for a token, it stands for the sum of the reference's. */
static void compare(struct difference *difference, const double *expected, size_t width,
                    const struct tensor *tensor, const struct slice *slice) {
    size_t count = values_per_token(tensor, slice), summed = width / count;
    for (size_t t = 0; t < slice->tokens; t++) {
        const float *values = values_at(tensor, slice, t);
        for (size_t i = 0; i < count; i++) {
            double sum = 0;
            for (size_t j = 0; j < summed; j++)
                sum += expected[t * width + i + j];
            difference_add(difference, values[i], sum);
        }
    }
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static void normalise(double *row, size_t length) {
    double squares = FUSED_EPSILON;
    for (size_t i = 0; i < length; i++)
        squares += row[i] * row[i];
    for (size_t i = 0; i < length; i++)
        row[i] /= sqrt(squares);
}

static void prepare_raw_inputs(const struct reference *head, const struct problem *problem,
                               size_t head_index) {
    size_t dim = head->dim;
    double rate = exp((double)((const float *)problem->a_log->host)[head_index]);
    const float *bias = (const float *)problem->bias->host + head_index * dim;
    for (size_t t = 0; t < head->tokens; t++) {
        normalise(head->q + t * dim, dim);
        normalise(head->k + t * dim, dim);
        head->beta[t] = sigmoid(head->beta[t]);
        for (size_t i = 0; i < dim; i++)
            head->g[t * dim + i] = FUSED_LOWEST_G * sigmoid(rate * (head->g[t * dim + i] + bias[i]));
    }
}

static struct reference extract_head(struct arena *arena, const struct problem *problem,
                                     const struct slice *slice) {
    size_t dim = problem->shape.dim;
    struct reference head = reference_new(arena, slice->tokens, dim, problem->variant->delta);
    extract(head.q, dim, problem->q, slice);
    extract(head.k, dim, problem->k, slice);
    extract(head.v, dim, problem->v, slice);
    extract(head.g, dim, problem->g, slice);
    extract(head.beta, 1, problem->beta, slice);
    extract(head.d_o, dim, problem->d_o, slice);
    if (problem->variant->decay == DECAY_PER_HEAD)
        for (size_t i = 0; i < slice->tokens * dim; i++)
            head.g[i] = retention_log_decay(slice->head);
    if (problem->variant->fused)
        prepare_raw_inputs(&head, problem, slice->head);
    return head;
}

static size_t heads_to_compare(const struct shape *shape) {
    double total = (double)shape->sequences * (double)shape->heads;
    double cost = (double)shape_longest(shape) * (double)shape->dim * (double)shape->dim;
    double fewest = fmax(2, fmin((double)shape->sequences, SEQUENCES_ALWAYS_SEEN));
    return (size_t)fmin(total, fmax(fewest, REFERENCE_BUDGET / cost));
}

struct comparison {
    const struct problem *problem;
    enum pass pass;
    const struct tensor *outputs[OUTPUT_COUNT]; /* NULL for those that the pass does not write */
    size_t total, count;                        /* of heads, and of those that are compared */
    struct difference *differences;             /* OUTPUT_COUNT for each compared head */
};

static void compare_heads(void *context, size_t first, size_t end) {
    const struct comparison *comparison = context;
    const struct problem *problem = comparison->problem;
    const struct shape *shape = &problem->shape;
    for (size_t sample = first; sample < end; sample++) {
        /* Evenly spread, from the very first head to the very last. */
        size_t index = comparison->count > 1 ? sample * (comparison->total - 1) / (comparison->count - 1) : 0;
        size_t sequence = index / shape->heads;
        const struct slice slice = {shape, shape_start(shape, sequence), shape_length(shape, sequence),
                                    index % shape->heads};
        struct arena arena = {0};
        const struct reference head = extract_head(&arena, problem, &slice);
        (comparison->pass == PASS_FORWARD ? reference_forward : reference_forward_and_backward)(&head);
        const double *expected[OUTPUT_COUNT] = {head.o, head.dq, head.dk, head.dv, head.dg, head.dbeta};
        for (size_t i = 0; i < OUTPUT_COUNT; i++) {
            const struct tensor *output = comparison->outputs[i];
            if (output)
                compare(&comparison->differences[sample * OUTPUT_COUNT + i], expected[i],
                        output == problem->dbeta ? 1 : shape->dim, output, &slice);
        }
        arena_free(&arena);
    }
}

void problem_verify(const struct problem *problem, enum pass pass, struct verdict *verdict) {
    const struct shape *shape = &problem->shape;
    size_t total = shape->sequences * shape->heads, count = heads_to_compare(shape);
    struct comparison comparison = {
        problem, pass,  {problem->o, problem->dq, problem->dk, problem->dv, problem->dg, problem->dbeta},
        total,   count, ARENA_ARRAY(verdict->arena, struct difference, (count * OUTPUT_COUNT))};
    for (size_t i = 1; pass == PASS_FORWARD && i < OUTPUT_COUNT; i++)
        comparison.outputs[i] = NULL;
    parallel_ranges(problem->o->host_threads, count, 1, compare_heads, &comparison);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        struct difference sum = {0};
        for (size_t sample = 0; sample < count; sample++) {
            sum.squared_error += comparison.differences[sample * OUTPUT_COUNT + i].squared_error;
            sum.squared_reference += comparison.differences[sample * OUTPUT_COUNT + i].squared_reference;
        }
        if (comparison.outputs[i])
            verdict_check_difference(verdict, comparison.outputs[i]->name, &sum,
                                     i == 0 ? problem->output_tolerance : problem->gradient_tolerance);
    }
    verdict->coverage = arena_printf(verdict->arena, "%zu of %zu heads", count, total);
}

double problem_verify_bytes(const struct problem *problem, size_t threads) {
    const struct shape *shape = &problem->shape;
    return fmin((double)threads, (double)heads_to_compare(shape)) *
           reference_bytes(shape_longest(shape), shape->dim);
}
