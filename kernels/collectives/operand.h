/* Inputs whose every element is a function of its place. So a rank can make its own block of a matrix that no
 * rank holds whole, and check a result against the others' inputs without trusting the transport for them. */
#ifndef KERNLAP_COLLECTIVES_OPERAND_H
#define KERNLAP_COLLECTIVES_OPERAND_H

#include <stdint.h>

#include "harness/verdict.h"

/* A matrix of any size, uniform on [-1, 1). */
struct operand {
    uint64_t stream;
};

struct operand operand_named(uint64_t seed, const char *name, int rank);

/* Fills a tensor of two axes with the block that starts at that row and column. */
void operand_fill(const struct tensor *block, struct operand operand, size_t first_row, size_t first_column);

/* Each compares all of `result`, which has two axes, with a reference in fp64. */
void operand_check_equal(struct verdict *verdict, const struct tensor *result, struct operand operand);
void operand_check_square(struct verdict *verdict, const struct tensor *result, struct operand operand);
void operand_check_sum(struct verdict *verdict, const struct tensor *result, const struct operand *parts,
                       int count);
void operand_check_product(struct verdict *verdict, const struct tensor *result, struct operand a,
                           struct operand b, size_t depth);

#endif
