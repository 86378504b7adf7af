/* The test for one series of a paired run: a pure function of its pairs. docs/reference/methods.md gives the
 * reasons. */
#ifndef KERNLAP_JUDGE_PAIR_TEST_H
#define KERNLAP_JUDGE_PAIR_TEST_H

#include "judge/cost.h"

enum {
    FEWEST_PAIRS = 2, /* with fewer, nothing is known of the noise */
    LEAST_PAIRS = 4,  /* nothing is decided before these, unless they are all that there will be */
    USUAL_PAIRS = 12,
    DEFAULT_MOST_PAIRS = 48,
    MOST_PAIRS = 1000,
    DEFAULT_BUILDS = 2,
};

struct pair_rules {
    struct tolerance tolerance;
    double false_alarm; /* the chance that noise alone ends in `slower` */
    double false_pass;  /* the chance, at one look, that a slowdown of just the threshold is ruled out */
    size_t most_pairs;  /* of one build. Give 0 once no more pairs will come */
    int builds;         /* a slowdown must show in so many, unless it is gross */
    double gross;       /* a cost that neither noise nor a build's luck explains */
};

/* With the manual's limits. */
struct pair_rules pair_rules_of(struct tolerance tolerance, double false_alarm);

enum pair_ruling {
    PAIRS_GO_ON,       /* measure more pairs of the latest build */
    PAIRS_BUILD_AGAIN, /* every build so far was slower; set both sides up again */
    PAIRS_SLOWER,
    PAIRS_FASTER,
    PAIRS_SAME,
    PAIRS_INCONCLUSIVE,
};

/* Of the head's cost less the base's, in one build. */
struct pair_estimate {
    double mean, error; /* the error is infinite for a single pair */
    int count, kept;    /* the build's pairs, and those that the mean is of */
    bool by_best;       /* it compares best iterations, and not values */
};

struct pair_result {
    enum pair_ruling ruling;
    int build;                     /* the last one that the ruling looked at */
    struct pair_estimate estimate; /* of that build */
    int slower_builds;             /* how many showed a slowdown */
    double first_mean;             /* the estimate of the first build */
};

/* Needs one sample or more, in the order in which they were measured, with each build's together. A verdict
 * stays the same if `most_pairs` is lowered, so a judge can replay a runner without knowing its clock. */
struct pair_result pair_test(const struct pair_sample *samples, size_t count, const struct pair_rules *rules);

/* Half of the 95% interval. */
double pair_margin(const struct pair_estimate *estimate);

#endif
