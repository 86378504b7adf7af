/* Values on one scale, where more is worse and a ratio is a difference: the logarithm of a time, or of a
 * rate's inverse. */
#ifndef KERNLAP_JUDGE_COST_H
#define KERNLAP_JUDGE_COST_H

#include "model/finding.h"

#define DEFAULT_THRESHOLD 0.03

/* The costs above and below zero that a change may reach and still be within its tolerance. */
struct tolerance {
    double worse, better;
};

/* The fractions bound head / base - 1, so "10% worse" is 1.1 times a time, and 0.9 times a rate. */
struct tolerance tolerance_of(double worse, double better, enum direction direction);

/* `value` must not be negative. Zero is finite, so that a count can go from none to some. */
double cost_of(double value, enum direction direction);
double cost_to_value(double cost, enum direction direction);

/* A difference of costs as head / base - 1. Unknown if the base was zero. */
struct number cost_to_change(double difference, enum direction direction);

/* Why this measurement cannot be put on the scale, or NULL. */
const char *why_no_cost(const struct row *row);

/* Why the two measurements say nothing of each other, or NULL. */
const char *why_incomparable(struct arena *arena, const struct row *base, const struct row *head);

#endif
