#include "ragged/verify.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/hash.h"

/* Errors of random sign pass this many times their root sum of squares less than once in 10^13 (Hoeffding).
 */
#define ADJOINT_DEVIATIONS 8

#define add_fault(verdict, ...)                                                                              \
    LIST_PUSH((verdict)->arena, &(verdict)->faults, arena_printf((verdict)->arena, __VA_ARGS__))

/* The most that storing a result changes it, as a share of it. */
static double storing_error(const struct ragged_problem *problem) {
    return problem->storage ? 0x1p-8 : 0;
}

/* The most that fp32 products and sums lose, as a share of the terms' absolute values. */
static double summing_error(const struct ragged_problem *problem) {
    return (double)problem->routing.top_k * FLT_EPSILON;
}

/* Element by element: in a norm, one wrong row among thousands would pass for bf16's rounding. */
static double compare_with_reference(const struct ragged_reference *reference, enum phase phase,
                                     struct verdict *verdict) {
    const struct ragged_problem *problem = reference->problem;
    const struct tensor *output = problem->moved[phase].to;
    const float *values = output->host;
    size_t hidden = problem->routing.hidden;
    bool exact = phase == PHASE_DISPATCH;
    struct difference difference = {0};
    for (size_t row = 0; row < ragged_reference_rows(reference, phase); row++) {
        ragged_reference_compute(reference, phase, row);
        for (size_t i = 0, index = row * hidden; i < hidden; i++, index++) {
            double expected = reference->values[i];
            double allowed = storing_error(problem) * fabs(expected) +
                             summing_error(problem) * reference->magnitudes[i] + FLT_MIN;
            difference_add(&difference, values[index], expected);
            if (!(fabs(values[index] - expected) <= (exact ? 0 : allowed))) {
                add_fault(verdict, "%s is %.9g, but should be %.9g",
                          tensor_place(verdict->arena, output, index), values[index], expected);
                return difference_relative(&difference);
            }
        }
    }
    return difference_relative(&difference);
}

/* Each step is one-to-one, so a single changed element always changes the result. */
static uint64_t digest_of(const struct tensor *tensor) {
    uint64_t digest = HASH_START;
    for (size_t i = 0; i < tensor->count - tensor->padding; i++) {
        uint32_t bits;
        memcpy(&bits, (const float *)tensor->host + i, sizeof bits);
        digest = (digest ^ digest >> 32 ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return digest;
}

void ragged_verify_phase(const struct ragged_reference *reference, enum phase phase, const char *budget,
                         struct accepted_output *accepted, struct verdict *verdict) {
    const struct tensor *output = reference->problem->moved[phase].to;
    uint64_t digest = digest_of(output);
    double error = accepted->error;
    if (!accepted->budget || digest != accepted->digest) {
        size_t faults = verdict->faults.count;
        error = compare_with_reference(reference, phase, verdict);
        if (accepted->budget)
            add_fault(verdict, "%s is not identical to the one first made, with budget %s", output->name,
                      accepted->budget);
        else if (verdict->faults.count == faults)
            *accepted = (struct accepted_output){budget, digest, error};
    }
    verdict->worst_error = fmax(verdict->worst_error, error);
}

struct inner_product {
    double sum, absolute_sum, sum_of_squares; /* of its terms */
};

static struct inner_product inner_product_of(const struct tensor *a, const struct tensor *b) {
    struct inner_product product = {0};
    for (size_t i = 0; i < a->count - a->padding; i++) {
        double term = (double)((const float *)a->host)[i] * ((const float *)b->host)[i];
        product.sum += term;
        product.absolute_sum += fabs(term);
        product.sum_of_squares += term * term;
    }
    return product;
}

void ragged_verify_adjoint(const struct ragged_problem *problem, enum phase forward,
                           struct verdict *verdict) {
    const struct tensor_pair *there = &problem->moved[forward],
                             *back = &problem->moved[phase_adjoint(forward)];
    const struct inner_product left = inner_product_of(there->to, back->from),
                               right = inner_product_of(there->from, back->to);
    /* Loaded tensors may be constant, say, and then every rounding error has the same sign. */
    double scale = problem->loaded ? 2 * (left.absolute_sum + right.absolute_sum)
                                   : ADJOINT_DEVIATIONS * sqrt(left.sum_of_squares + right.sum_of_squares);
    if (!(fabs(left.sum - right.sum) <= (storing_error(problem) + summing_error(problem)) * scale + FLT_MIN))
        add_fault(verdict, "%s is not the adjoint of %s: <%s, %s> is %.9g, but <%s, %s> is %.9g",
                  phases[phase_adjoint(forward)].name, phases[forward].name, there->to->name,
                  back->from->name, left.sum, there->from->name, back->to->name, right.sum);
}

void ragged_verify_copy(const struct tensor_pair *copy, struct verdict *verdict) {
    if (memcmp(copy->to->host, copy->from->host, copy->to->host_bytes) != 0)
        add_fault(verdict, "%s differs from its source", copy->to->name);
}
