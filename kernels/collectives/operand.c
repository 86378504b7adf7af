#include "collectives/operand.h"

#include <math.h>

#include "base/hash.h"

/* Of one element or one row, as a share of its typical size. TF32's rounding is outside it. */
#define TOLERANCE 1e-4
#define VARIANCE (1.0 / 3) /* of an operand's element */

struct operand operand_named(uint64_t seed, const char *name, int rank) {
    return (struct operand){hash_mix(hash_add(hash_mix(seed), name) + (uint64_t)rank)};
}

static double element(struct operand operand, size_t row, size_t column) {
    return (double)(hash_mix(operand.stream + ((uint64_t)row << 32) + column) & 0xffffff) * 0x1p-23 - 1;
}

static size_t rows_of(const struct tensor *tensor) {
    return tensor->extents.sizes[0];
}

static size_t columns_of(const struct tensor *tensor) {
    return tensor->extents.sizes[1];
}

void operand_fill(const struct tensor *block, struct operand operand, size_t first_row, size_t first_column) {
    float *value = block->host;
    for (size_t row = 0; row < rows_of(block); row++)
        for (size_t column = 0; column < columns_of(block); column++)
            *value++ = (float)element(operand, first_row + row, first_column + column);
}

/* The largest error and not a norm, in which one wrong element among millions would be lost. */
struct worst {
    double error;
    size_t index;
};

static void consider(struct worst *worst, size_t index, double error) {
    if (fabs(error) > worst->error)
        *worst = (struct worst){fabs(error), index};
}

static void judge(struct verdict *verdict, const char *place, double error) {
    verdict->worst_error = fmax(verdict->worst_error, error);
    if (error >= TOLERANCE)
        LIST_PUSH(
            verdict->arena, &verdict->faults,
            arena_printf(verdict->arena, "%s has error %.3g (tolerance %.3g)", place, error, TOLERANCE));
}

void operand_check_equal(struct verdict *verdict, const struct tensor *result, struct operand operand) {
    const float *values = result->host;
    for (size_t row = 0, i = 0; row < rows_of(result); row++)
        for (size_t column = 0; column < columns_of(result); column++, i++)
            if (values[i] != element(operand, row, column)) {
                LIST_PUSH(verdict->arena, &verdict->faults,
                          arena_printf(verdict->arena, "%s is %.9g, but should be %.9g",
                                       tensor_place(verdict->arena, result, i), values[i],
                                       element(operand, row, column)));
                return;
            }
}

void operand_check_square(struct verdict *verdict, const struct tensor *result, struct operand operand) {
    const float *values = result->host;
    struct worst worst = {0};
    for (size_t row = 0, i = 0; row < rows_of(result); row++)
        for (size_t column = 0; column < columns_of(result); column++, i++) {
            double root = element(operand, row, column);
            consider(&worst, i, values[i] - root * root);
        }
    judge(verdict, tensor_place(verdict->arena, result, worst.index), worst.error / VARIANCE);
}

void operand_check_sum(struct verdict *verdict, const struct tensor *result, const struct operand *parts,
                       int count) {
    const float *values = result->host;
    struct worst worst = {0};
    for (size_t row = 0, i = 0; row < rows_of(result); row++)
        for (size_t column = 0; column < columns_of(result); column++, i++) {
            double sum = 0;
            for (int part = 0; part < count; part++)
                sum += element(parts[part], row, column);
            consider(&worst, i, values[i] - sum);
        }
    judge(verdict, tensor_place(verdict->arena, result, worst.index), worst.error / sqrt(count * VARIANCE));
}

/* Freivalds's check: C w must equal A (B w). It reads every element of C, in quadratic time. No weight is
 * near zero, so no column can hide. */
void operand_check_product(struct verdict *verdict, const struct tensor *result, struct operand a,
                           struct operand b, size_t depth) {
    const float *values = result->host;
    size_t columns = columns_of(result);
    double *weights = ARENA_ARRAY(verdict->arena, double, columns);
    double *weighted_b = ARENA_ARRAY(verdict->arena, double, depth);
    for (size_t column = 0; column < columns; column++) {
        double drawn = element(operand_named(b.stream, "weights", 0), 0, column);
        weights[column] = drawn + copysign(0.5, drawn);
    }
    for (size_t inner = 0; inner < depth; inner++)
        for (size_t column = 0; column < columns; column++)
            weighted_b[inner] += element(b, inner, column) * weights[column];
    struct worst worst = {0};
    for (size_t row = 0; row < rows_of(result); row++) {
        double difference = 0;
        for (size_t column = 0; column < columns; column++)
            difference += values[row * columns + column] * weights[column];
        for (size_t inner = 0; inner < depth; inner++)
            difference -= element(a, row, inner) * weighted_b[inner];
        consider(&worst, row, difference);
    }
    judge(verdict, arena_printf(verdict->arena, "row %zu of %s", worst.index, result->name),
          worst.error / (sqrt((double)depth * (double)columns) * VARIANCE));
}
