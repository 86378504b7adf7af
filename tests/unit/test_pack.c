#include "testing.h"

#include "plan/pack.h"

enum { MOST = 400 };

/* Checks that every weight is in one bin and that no bin is empty. Returns the loads. */
static int64_t *loads_of(const struct packing *packing, const int64_t *weights, size_t count) {
    int64_t *loads = ARENA_ARRAY(arena, int64_t, packing->bin_count), heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(packing->bin_of[i] < packing->bin_count);
        loads[packing->bin_of[i]] += weights[i];
    }
    for (size_t bin = 0; bin < packing->bin_count; bin++) {
        assert_true(loads[bin] > 0);
        heaviest = loads[bin] > heaviest ? loads[bin] : heaviest;
    }
    assert_int_equal(packing->heaviest, heaviest);
    return loads;
}

/* Tries every assignment that could still beat `best`. */
static int64_t optimum(const int64_t *weights, size_t count, int64_t *loads, size_t bins, int64_t heaviest,
                       int64_t best) {
    if (heaviest >= best || !count)
        return heaviest < best ? heaviest : best;
    for (size_t bin = 0; bin < bins && (bin == 0 || loads[bin - 1]); bin++) {
        loads[bin] += *weights;
        best =
            optimum(weights + 1, count - 1, loads, bins, loads[bin] > heaviest ? loads[bin] : heaviest, best);
        loads[bin] -= *weights;
    }
    return best;
}

TEST(it_beats_longest_first_where_that_is_worst) {
    const int64_t weights[] = {700, 700, 600, 600, 500, 500, 400, 400, 400}; /* longest-first gives 1500 */
    assert_int_equal(pack_balanced(arena, weights, COUNT_OF(weights), 4).heaviest, 1200);
}

TEST(small_cases_are_within_one_percent_of_an_exhaustive_search) {
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t seed = round << 32;
        int64_t weights[12], loads[5] = {0};
        size_t bins = 2 + random_below(&seed, 4), count = bins + 1 + random_below(&seed, 12 - bins);
        for (size_t i = 0; i < count; i++)
            weights[i] = 1000 + (int64_t)random_below(&seed, round % 2 ? 2000 : 100000);
        struct packing packing = pack_balanced(arena, weights, count, bins);
        loads_of(&packing, weights, count);
        assert_int_equal(packing.bin_count, bins);
        assert_true(100 * packing.heaviest <= 101 * optimum(weights, count, loads, bins, 0, INT64_MAX));
    }
}

TEST(a_hidden_perfect_split_is_found_within_one_percent) {
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round << 32;
        int64_t weights[MOST], whole = 3600000;
        size_t bins = 2 + random_below(&seed, 15), count = 0;
        for (size_t bin = 0; bin < bins; bin++) {
            int64_t left = whole;
            for (size_t cuts = 2 + random_below(&seed, 4); cuts > 0; cuts--)
                left -= weights[count++] = 1 + (int64_t)random_below(&seed, (size_t)left / 2);
            weights[count++] = left;
        }
        struct packing packing = pack_balanced(arena, weights, count, bins);
        loads_of(&packing, weights, count);
        assert_true(100 * packing.heaviest <= 101 * whole);
    }
}

TEST(no_bin_exceeds_the_capacity_unless_one_weight_does) {
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t seed = round << 32;
        int64_t weights[MOST], capacity = 1000;
        size_t count = 1 + random_below(&seed, 40), bins = 1 + random_below(&seed, 6);
        for (size_t i = 0; i < count; i++)
            weights[i] = 1 + (int64_t)random_below(&seed, round % 3 ? 400 : 1200);
        struct packing packing = pack_within(arena, weights, count, bins, capacity);
        const int64_t *loads = loads_of(&packing, weights, count);
        for (size_t i = 0; i < count; i++)
            assert_true(loads[packing.bin_of[i]] <= capacity || loads[packing.bin_of[i]] == weights[i]);
    }
}

TEST(it_adds_no_bin_that_first_fit_would_need_but_the_work_does_not) {
    const int64_t weights[] = {50, 40, 40, 30, 20, 20}; /* first-fit needs three */
    assert_int_equal(pack_within(arena, weights, COUNT_OF(weights), 1, 100).bin_count, 2);
}

TEST(there_are_never_more_bins_than_weights) {
    const int64_t weights[] = {5, 5};
    assert_int_equal(pack_balanced(arena, weights, 2, 9).bin_count, 2);
    assert_int_equal(pack_balanced(arena, weights, 0, 9).bin_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_beats_longest_first_where_that_is_worst),
        cmocka_unit_test(small_cases_are_within_one_percent_of_an_exhaustive_search),
        cmocka_unit_test(a_hidden_perfect_split_is_found_within_one_percent),
        cmocka_unit_test(no_bin_exceeds_the_capacity_unless_one_weight_does),
        cmocka_unit_test(it_adds_no_bin_that_first_fit_would_need_but_the_work_does_not),
        cmocka_unit_test(there_are_never_more_bins_than_weights),
    };
    return RUN_TESTS(tests);
}
