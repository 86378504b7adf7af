/* The reference judges every kernel, so it is itself checked by other means. */
#include "testing.h"

#include "base/hash.h"
#include "linattn/reference.h"

/* Two tokens, D = 4 so that the scale is 1/2, and decays of 1/2, 1/4, 1, 1 on the second token.
 *
 *     q = (2,0,0,0), (2,4,0,2)     k = (1,2,0,0), (1,0,0,1)     v = (4,8,0,-4), (3,1,2,0)     beta = 1/2, 1/4
 *
 * After the first token S = k_0 u_0', so o_0 = (q_0 . k_0) u_0 / 2 = u_0. Decay turns k_0 into c =
 * (1/2,1/2,0,0), so o_1 = ((q_1 . c) u_0 + (q_1 . k_1) u_1) / 2 = 1.5 u_0 + 2 u_1. */
static struct reference worked_example(struct arena *arena, bool delta) {
    struct reference head = reference_new(arena, 2, 4, delta);
    memcpy(head.q, (double[]){2, 0, 0, 0, 2, 4, 0, 2}, sizeof(double[8]));
    memcpy(head.k, (double[]){1, 2, 0, 0, 1, 0, 0, 1}, sizeof(double[8]));
    memcpy(head.v, (double[]){4, 8, 0, -4, 3, 1, 2, 0}, sizeof(double[8]));
    memcpy(head.g, (double[]){-1, -2, -3, -4, log(0.5), log(0.25), 0, 0}, sizeof(double[8]));
    memcpy(head.beta, (double[]){0.5, 0.25}, sizeof(double[2]));
    reference_forward(&head);
    return head;
}

static void additive_matches_the_worked_example(void **state) {
    const double expected[] = {4, 8, 0, -4, 12, 14, 4, -6}; /* u = v */
    struct reference head = worked_example(*state, false);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(head.o[i], expected[i], 1e-13);
}

static void delta_matches_the_worked_example(void **state) {
    /* u_0 = v_0 / 2 = (2,4,0,-2), and u_1 = (v_1 - (k_1 . c) u_0) / 4 = (2,-1,2,1) / 4. */
    const double expected[] = {2, 4, 0, -2, 4, 5.5, 1, -2.5};
    struct reference head = worked_example(*state, true);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(head.o[i], expected[i], 1e-13);
}

static void fill(double *values, size_t count, double low, double high, uint64_t *counter) {
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * (double)(hash_mix(++*counter) >> 11) * 0x1p-53;
}

static double loss(const struct reference *head) {
    double sum = 0;
    reference_forward(head);
    for (size_t i = 0; i < head->tokens * head->dim; i++)
        sum += head->o[i] * head->d_o[i];
    return sum;
}

static void assert_gradient(const struct reference *head, double *input, const double *gradient,
                            size_t count) {
    const double step = 1e-5;
    for (size_t i = 0; i < count; i++) {
        double original = input[i];
        input[i] = original + step;
        double above = loss(head);
        input[i] = original - step;
        double below = loss(head);
        input[i] = original;
        assert_near(gradient[i], (above - below) / (2 * step), 1e-7);
    }
}

static void gradients_match_finite_differences(void **state) {
    enum { TOKENS = 70, DIM = 3, COUNT = TOKENS * DIM }; /* long enough to cross a kept state */
    uint64_t counter = 0;
    for (int delta = 0; delta < 2; delta++) {
        struct reference head = reference_new(*state, TOKENS, DIM, delta);
        fill(head.q, COUNT, -1, 1, &counter);
        fill(head.k, COUNT, -0.7, 0.7, &counter);
        fill(head.v, COUNT, -1, 1, &counter);
        fill(head.g, COUNT, -0.4, 0, &counter);
        fill(head.d_o, COUNT, -1, 1, &counter);
        fill(head.beta, TOKENS, 0, 1, &counter);
        reference_forward_and_backward(&head);
        assert_gradient(&head, head.q, head.dq, COUNT);
        assert_gradient(&head, head.k, head.dk, COUNT);
        assert_gradient(&head, head.v, head.dv, COUNT);
        assert_gradient(&head, head.g, head.dg, COUNT);
        assert_gradient(&head, head.beta, head.dbeta, TOKENS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(additive_matches_the_worked_example),
        ARENA_TEST(delta_matches_the_worked_example),
        ARENA_TEST(gradients_match_finite_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
