/* Linear attention for one head of one sequence, token by token in fp64. With a D x D state S from zero:
 *
 *     P = diag(exp(g_t)) S
 *     u = v_t, or with the delta rule beta_t (v_t - P' k_t)
 *     S = P + k_t u'
 *     o_t = S' q_t / sqrt(D)
 *
 * It shares no code and no algebra with the kernels, which is what makes it a check on them. */
#ifndef KERNLAP_LINATTN_REFERENCE_H
#define KERNLAP_LINATTN_REFERENCE_H

#include <stdbool.h>

#include "base/arena.h"

/* Every array is [tokens][dim], but for beta and dbeta, which are [tokens]. */
struct reference {
    size_t tokens, dim;
    bool delta;
    double *q, *k, *v, *g, *beta, *d_o;
    double *o, *dq, *dk, *dv, *dg, *dbeta;
};

/* With every array zeroed. */
struct reference reference_new(struct arena *arena, size_t tokens, size_t dim, bool delta);

/* The most memory that a reference and its passes take. */
double reference_bytes(size_t tokens, size_t dim);

/* Writes o. */
void reference_forward(const struct reference *head);

/* Writes o and, from d_o, every gradient. */
void reference_forward_and_backward(const struct reference *head);

#endif
