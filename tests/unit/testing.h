/* What every cmocka program of the tools starts from. */
#ifndef KERNLAP_TESTS_TESTING_H
#define KERNLAP_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/arena.h"
#include "base/hash.h"

/* One for the whole program, freed by RUN_TESTS. */
static struct arena test_arena;
static struct arena *const arena = &test_arena;

static inline int free_test_arena(void **state) {
    (void)state;
    arena_free(arena);
    return 0;
}

#define RUN_TESTS(tests) cmocka_run_group_tests(tests, NULL, free_test_arena)
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(value, wanted) assert_true((value) > (wanted)-1e-9 && (value) < (wanted) + 1e-9)

static inline void assert_mentions(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

/* Seeded, so that a failure repeats. */
static inline size_t random_below(uint64_t *seed, size_t limit) {
    return hash_mix((*seed)++) % limit;
}

#endif
