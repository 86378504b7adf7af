/* The test for one series of a paired run. docs/paired.md gives the reasons. */
#ifndef KERNLAP_JUDGE_PAIR_TEST_H
#define KERNLAP_JUDGE_PAIR_TEST_H

#include "judge/cost.h"

enum { LEAST_PAIRS = 4, DEFAULT_PAIRS = 12, MOST_PAIRS = 1000 };

/* The costs of two neighbouring processes. */
struct pair_sample {
    double base, head;
};

/* Of the head's cost less the base's. */
struct pair_estimate {
    double mean, error; /* the error is infinite for a single pair */
    int count, kept;    /* pairs, and those that were no outliers */
};

/* Needs one sample or more, and reorders them. */
struct pair_estimate pair_estimate_of(struct pair_sample *samples, size_t count);

/* Half of the 95% interval. */
double pair_margin(const struct pair_estimate *estimate);

/* Whether more pairs could hardly show a slowdown, or change a gain into no change. */
bool pair_is_settled(const struct pair_estimate *estimate, struct tolerance tolerance);

/* `slower`, `faster`, `same` or `inconclusive`. `series_count` is that of the whole run: each series is one
 * more chance of a false alarm. Unless `had_all_pairs`, only a settled series can pass. */
enum verdict pair_verdict(const struct pair_estimate *estimate, struct tolerance tolerance,
                          size_t series_count, bool had_all_pairs);

#endif
