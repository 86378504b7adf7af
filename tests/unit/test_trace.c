#include <stdlib.h>

#include "testing.h"
#include "trace/collectives.h"
#include "trace/sorter.h"

static int compare_keys(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(a_sorter_agrees_with_qsort_however_little_room_it_has) {
    static const size_t counts[] = {0, 1, 6, 7, 8, 49, 50, 1000}, rooms[] = {1, 7, 2000};
    uint64_t seed = 1;
    for (size_t c = 0; c < COUNT_OF(counts); c++)
        for (size_t r = 0; r < COUNT_OF(rooms); r++) {
            struct sorter sorter = {
                .record_size = sizeof(uint64_t), .compare = compare_keys, .room = rooms[r]};
            uint64_t *keys = ARENA_ARRAY(arena, uint64_t, counts[c]);
            for (size_t i = 0; i < counts[c]; i++) {
                keys[i] = random_below(&seed, 300);
                sorter_add(&sorter, &keys[i]);
            }
            sort_items(keys, counts[c], sizeof *keys, compare_keys);
            size_t taken = 0;
            for (const uint64_t *key; taken < counts[c] && (key = sorter_take(&sorter)); taken++)
                assert_int_equal(*key, keys[taken]);
            assert_int_equal(taken, counts[c]);
            assert_null(sorter_take(&sorter));
            assert_int_equal(sorter_close(&sorter, &(struct error){0}), 0);
        }
}

TEST(a_sorter_that_cannot_spill_gives_an_error_and_no_records) {
    struct sorter sorter = {.record_size = sizeof(uint64_t), .compare = compare_keys, .room = 2};
    struct error err;
    setenv("TMPDIR", "/dev/null/folder", true);
    for (uint64_t key = 0; key < 9; key++)
        sorter_add(&sorter, &key);
    assert_null(sorter_take(&sorter));
    assert_int_equal(sorter_close(&sorter, &err), -1);
    unsetenv("TMPDIR");
    assert_int_equal(err.status, EXIT_INFRASTRUCTURE);
    assert_mentions(err.message, "/dev/null/folder: cannot keep temporary data");
}

static struct interval random_interval(uint64_t *seed) {
    int64_t start = (int64_t)random_below(seed, 200);
    return (struct interval){random_below(seed, 3), start, start + (int64_t)random_below(seed, 25)};
}

TEST(overlap_agrees_with_asking_every_nanosecond) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 500; trial++) {
        struct collectives all = {0};
        for (size_t left = random_below(&seed, 20); left; left--)
            collectives_add(arena, &all, random_interval(&seed), "allreduce");
        collectives_index(&all);
        struct interval kernel = random_interval(&seed);
        int covered = 0;
        for (int64_t moment = kernel.start; moment < kernel.end; moment++) {
            bool busy = false;
            EACH (item, &all)
                busy |= item->when.device == kernel.device && item->when.start <= moment &&
                        moment < item->when.end;
            covered += busy;
        }
        assert_near(collectives_overlap(&all, &(struct intervals){&kernel, 1, 1}).us, covered / 1000.0);
        assert_int_equal(collectives_overlap_any(&all, &kernel), covered > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sorter_agrees_with_qsort_however_little_room_it_has),
        cmocka_unit_test(a_sorter_that_cannot_spill_gives_an_error_and_no_records),
        cmocka_unit_test(overlap_agrees_with_asking_every_nanosecond),
    };
    return RUN_TESTS(tests);
}
