/* Checks a whole product in the time that it takes to read it. With random weights w, each column of w'C must
 * equal that of (w' op(A)) op(B), in fp64. This is Freivalds's test, with room for rounding.
 *
 * One element that is wrong by its own size moves its column by about 1 / sqrt(M), which at M = 16384 is
 * within the limit of a 16-bit output. With FP16 sums the limit is 31% there, and passes 50% at a K of about
 * 41,500. */
#ifndef KERNLAP_GEMM_CHECKSUM_H
#define KERNLAP_GEMM_CHECKSUM_H

#include "gemm/product.h"
#include "harness/verdict.h"

/* The operands are in the host's memory. */
void checksum_verify(const struct product *product, const struct operands *operands, struct verdict *verdict);

/* The memory that it takes. */
double checksum_bytes(const struct product *product);

/* False if rounding alone could excuse any output. */
bool checksum_can_judge(const struct product *product);

#endif
