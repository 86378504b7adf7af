/* One variant at one shape, with its tensors. Every back end works from this. */
#ifndef KERNLAP_LINATTN_PROBLEM_H
#define KERNLAP_LINATTN_PROBLEM_H

#include "harness/benchmark.h"
#include "linattn/shape.h"
#include "linattn/variant.h"

/* A row's kind. */
enum pass { PASS_FORWARD, PASS_FORWARD_AND_BACKWARD };

struct problem {
    const struct variant *variant;
    struct shape shape;

    /* NULL where the variant, or a problem without a backward, has no such tensor. */
    struct tensor *q, *k, *v, *g, *beta, *a_log, *bias, *lengths, *d_o;
    struct tensor *o, *dq, *dk, *dv, *dg, *dbeta;

    /* The back end sets these, by the precision that it computes in. */
    double output_tolerance, gradient_tolerance;
};

/* Adds the tensors and rows of a problem whose variant and shape are set. */
void problem_declare(struct problem *problem, bool backward, struct job *job);

/* Seeded inputs, with the distributions that Helion's benchmark uses. */
void problem_generate(const struct problem *problem, uint64_t seed);

/* Compares the outputs with the fp64 reference: on every head, or on a sample if that would take long. */
void problem_verify(const struct problem *problem, enum pass pass, struct verdict *verdict);

/* The most memory that problem_verify takes. */
double problem_verify_bytes(const struct problem *problem, size_t threads);

#endif
