/* Seeded noise for the tests of the gate's statistics. */
#ifndef KERNLAP_TESTS_NOISE_H
#define KERNLAP_TESTS_NOISE_H

#include <math.h>

#include "testing.h"

static inline double random_fraction(uint64_t *seed) {
    return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static inline double random_normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(random_fraction(seed)));
    return radius * cos(2 * M_PI * random_fraction(seed));
}

#endif
