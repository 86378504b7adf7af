#include "mask/stream.h"
#include "testing.h"

#define SECRET "made/up \"1111\""

static const struct {
    const char *text, *masked;
} words[] = {
    {SECRET, "***"},
    {"made%2Fup%20%221111%22", "***"},
    {"https://me:password@host", "https://***@host"},
    {"/file?X-Amz-Signature=abcdef123456", "/file?X-Amz-Signature=***"},
    {"pin", "***"},
    {"spin", "spin"},
    {"made/up", "made/up"},
    {"out of memory", "out of memory"},
};

/* Lines are often longer than the stream's window, so secrets fall on each of its edges. */
TEST(where_the_pieces_end_makes_no_difference) {
    struct masker *masker = masker_new(arena);
    masker_add(masker, SECRET, SECRET_SURE);
    masker_add(masker, "pin", SECRET_DOUBTFUL);
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        struct text text = {.arena = arena}, wanted = {.arena = arena}, got = {.arena = arena};
        while (text.length < (size_t)12 * MASK_REACH) {
            size_t word = random_below(&seed, COUNT_OF(words));
            const char *gap = random_below(&seed, 2000) ? " " : "\n";
            text_add(&text, words[word].text);
            text_add(&text, gap);
            text_add(&wanted, words[word].masked);
            text_add(&wanted, gap);
        }
        text_add(&text, "\n");
        text_add(&wanted, "\n");
        struct mask_stream stream = {.masker = masker, .style = MASK_PROSE};
        for (size_t at = 0, piece; at < text.length; at += piece) {
            piece = 1 + random_below(&seed, (size_t)1 << round);
            piece = piece < text.length - at ? piece : text.length - at;
            text_add(&got, mask_stream_add(&stream, text.bytes + at, piece)->bytes);
        }
        text_add(&got, mask_stream_end(&stream)->bytes);
        mask_stream_free(&stream);
        assert_true(text_equal(got.bytes, wanted.bytes));
    }
}

TEST(secrets_that_overlap_leave_no_part_of_either) {
    struct masker *masker = masker_new(arena);
    masker_add(masker, "first-shared", SECRET_SURE);
    masker_add(masker, "shared-second", SECRET_SURE);
    assert_string_equal(mask_text(arena, masker, MASK_NAME, "<first-shared-second>"), "<***>");
}

TEST(no_escape_of_json_is_cut_in_two) {
    struct masker *masker = masker_new(arena);
    masker_add(masker, "not-a-token", SECRET_SURE);
    masker_add(masker, "ends-with\\", SECRET_SURE);
    assert_string_equal(mask_text(arena, masker, MASK_DATA, "[\"\\not-a-token\", \"ends-with\\\"\"]"),
                        "[\"\\n***\", \"***\"]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(where_the_pieces_end_makes_no_difference),
        cmocka_unit_test(secrets_that_overlap_leave_no_part_of_either),
        cmocka_unit_test(no_escape_of_json_is_cut_in_two),
    };
    return RUN_TESTS(tests);
}
