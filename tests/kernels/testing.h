/* cmocka, with the headers that it needs first, and what several of these tests assert. */
#ifndef KERNLAP_TESTS_KERNELS_TESTING_H
#define KERNLAP_TESTS_KERNELS_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/arena.h"

/* cmocka's own compares floats, and lets NaN pass. */
static inline void assert_near(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.12g is not within %g of %.12g", value, tolerance, expected);
}

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

static inline int make_arena(void **state) {
    static struct arena arena;
    *state = &arena;
    return 0;
}

static inline int free_arena(void **state) {
    arena_free(*state);
    return 0;
}

/* A test whose state is an empty arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, make_arena, free_arena)

#endif
