/* Whether a kernel's outputs are right. */
#ifndef KERNLAP_HARNESS_VERDICT_H
#define KERNLAP_HARNESS_VERDICT_H

#include "harness/tensor.h"

/* Start with `{.arena = arena}`. */
struct verdict {
    struct arena *arena;
    struct strings faults; /* none means right */
    double worst_error;
    const char *coverage; /* what was compared with the reference, for a person; may be NULL */
};

/* Sums over the compared elements of one tensor. Start from zero. */
struct difference {
    double squared_error, squared_reference;
};

static inline void difference_add(struct difference *difference, double value, double reference) {
    difference->squared_error += (value - reference) * (value - reference);
    difference->squared_reference += reference * reference;
}

/* |value - reference| / max(|reference|, 1e-8) in the L2 norm. It is not finite if an element was not. */
double difference_relative(const struct difference *difference);

/* Each adds a fault if it finds one. NaN is outside every tolerance. */
void verdict_check_difference(struct verdict *verdict, const char *name, const struct difference *difference,
                              double tolerance);
void verdict_check_finite(struct verdict *verdict, const struct tensor *tensor);
void verdict_check_padding(struct verdict *verdict, const struct tensor *output);
void verdict_check_guards(struct verdict *verdict, const struct tensor *tensor);

/* The faults on one line, or NULL if there are none. */
const char *verdict_reason(const struct verdict *verdict);

#endif
