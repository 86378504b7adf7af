#include "testing.h"

#include "base/clock.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/pairs.h"
#include "base/quantity.h"
#include "base/text.h"

TEST(durations_are_read_with_their_units) {
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"250ms", 0.25}, {"1.5s", 1.5},      {"90m", 5400},    {"5h40m", 20400},
                 {"2d", 172800},  {"1h 30m", 5400.0}, {"1m5ms", 60.005}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 0;
        assert_int_equal(duration_parse(&seconds, cases[i].text, &(struct error){0}), 0);
        assert_near(seconds, cases[i].seconds);
    }
}

TEST(doubtful_durations_are_refused) {
    static const char *const cases[] = {"",     "90",   "m",    "-5m",  "5m3h", "1h30", "1e3s",
                                        "nans", "0x1s", "5min", "1,5s", "5m5m", "999d"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};
        assert_int_equal(duration_parse(&(double){0}, cases[i], &err), -1);
        assert_int_equal(err.status, EXIT_BAD_INPUT);
        assert_mentions(err.message, cases[i]);
    }
}

TEST(a_shown_duration_reads_back_within_rounding) {
    for (uint64_t seed = 1; seed < 5000;) {
        double seconds = (double)(1 + random_below(&seed, (size_t)1 << (1 + seed % 30))) / 1000, back = 0;
        assert_int_equal(duration_parse(&back, duration_text(arena, seconds), &(struct error){0}), 0);
        assert_true(back > 0.95 * seconds && back < 1.05 * seconds);
    }
    assert_string_equal(duration_text(arena, 20520), "5h42m");
    assert_string_equal(duration_text(arena, 59.9), "1m");
}

TEST(a_percentage_needs_its_sign) {
    double fraction = 0;
    assert_int_equal(percent_parse(&fraction, "2.5%", &(struct error){0}), 0);
    assert_near(fraction, 0.025);
    assert_int_equal(percent_parse(&fraction, "0.03", &(struct error){0}), -1);
}

TEST(dates_are_brought_to_utc) {
    static const char *const cases[][2] = {
        {"2026-03-01T08:00:00Z", "2026-03-01T08:00:00Z"},
        {"2026-03-01T00:30:00+02:00", "2026-02-28T22:30:00Z"},
        {"2024-02-29 23:59:59.123456-0100", "2024-03-01T00:59:59.123Z"},
        {"2026-03-01", "2026-03-01T00:00:00Z"},
        {"2026-03-01 08:00:00", "2026-03-01T08:00:00Z"},
        {"2015/03/17-18:40:25", "2015-03-17T18:40:25Z"},
    };
    static const char *const refused[] = {"2026-02-30T00:00:00Z", "2026-03-01T08:00:00 PST",
                                          "01/02/2026",           "2026-00-10",
                                          "2026-03-00",           "2026-03-01T25:00:00Z"};
    int64_t date = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(date_parse(&date, cases[i][0], &(struct error){0}), 0);
        assert_string_equal(date_text(arena, date), cases[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(date_parse(&date, refused[i], &(struct error){0}), -1);
}

TEST(an_error_shows_no_login_or_query_of_a_url) {
    static const char *const cases[][2] = {
        {"https://me:secret@host/a: cannot read", "https://***@host/a: cannot read"},
        {"\"https://secret@host\" is unknown", "\"https://***@host\" is unknown"},
        {"http://me:se/c#r?e@t@host:80/a", "http://***@host:80/a"},
        {"https://host/a?key=secret&b=1: gone; see http://b?secret",
         "https://host/a?***: gone; see http://b?***"},
        {"https://host:8443/v1@sha256:ab, me@host or https://",
         "https://host:8443/v1@sha256:ab, me@host or https://"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        error_set(&err, EXIT_BAD_INPUT, "%s", cases[i][0]);
        error_prefix(&err, "tool");
        assert_string_equal(err.message, arena_printf(arena, "tool: %s", cases[i][1]));
    }
}

TEST(printable_text_holds_no_commands) {
    assert_string_equal(text_printable(arena, "a\x1b[2J\nb\r::x"), "a\\x1b[2J b ::x");
    assert_string_equal(text_printable(arena, "see ##[error]x ###[a]"), "see ## [error]x ### [a]");
    assert_string_equal(text_printable(arena, "é \xff \xed\xa0 \xc2\x9b"), "é � �� \\x9b");
}

TEST(shortening_keeps_characters_whole) {
    assert_string_equal(text_shorten(arena, "aéé", 4), "aé...");
    assert_string_equal(text_shorten(arena, "aéé", 5), "aéé");
}

TEST(a_slug_is_safe_as_a_file_name) {
    assert_string_equal(text_slug(arena, "ns::Gemm<f16>", 40), "ns-gemm-f16");
    assert_string_equal(text_slug(arena, "../..", 40), "x");
    assert_string_equal(text_slug(arena, "abc def", 4), "abc");
}

TEST(a_near_word_is_suggested_and_a_far_one_gets_the_choices) {
    struct strings choices = strings_split(arena, " estimate, timeout,,retries ,timeout");
    assert_string_equal(text_suggest(arena, "timeuot", &choices), "; did you mean \"timeout\"?");
    assert_string_equal(text_suggest(arena, "colour", &choices), "; choose from estimate, timeout, retries");
}

TEST(a_map_finds_what_it_was_given_as_it_grows) {
    struct map map = {.arena = arena};
    for (int i = 0; i < 1000; i++) {
        const char *key = arena_printf(arena, "%d", i);
        assert_true(map_add(&map, key, key));
    }
    for (int i = 0; i < 1000; i++)
        assert_string_equal(map_get(&map, arena_printf(arena, "%d", i)), arena_printf(arena, "%d", i));
    assert_false(map_add(&map, "7", "other"));
    assert_null(map_get(&map, "1000"));
}

TEST(pairs_do_not_depend_on_their_order) {
    struct pairs pairs = {0};
    pairs_set(arena, &pairs, "n", "1");
    pairs_set(arena, &pairs, "dtype", "bf16");
    pairs_set(arena, &pairs, "n", "2");
    assert_string_equal(pairs_text(arena, &pairs), "dtype=bf16 n=2");
}

static int note_line(void *context, const struct line *line, struct error *err) {
    if (line->bytes[0] == '!')
        return fail_input(err, "a bang");
    text_add(context, arena_printf(arena, "%zu:%.*s%s ", line->number, (int)line->length, line->bytes,
                                   line->whole ? "" : "(cut)"));
    return 0;
}

TEST(lines_lose_their_mark_and_endings_but_keep_their_numbers) {
    static const char bytes[] = "\xef\xbb\xbfone\r\n\r\n  \ntwo\nthr";
    struct text seen = {.arena = arena};
    struct error err;
    assert_int_equal(lines_of_bytes("f", bytes, sizeof bytes - 1, note_line, &seen, &err), 0);
    assert_string_equal(seen.bytes, "1:one 4:two 5:thr(cut) ");
    assert_int_equal(lines_of_bytes("f", "a\n!\n", 4, note_line, &seen, &err), -1);
    assert_string_equal(err.message, "f:2: a bang");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_read_with_their_units),
        cmocka_unit_test(doubtful_durations_are_refused),
        cmocka_unit_test(a_shown_duration_reads_back_within_rounding),
        cmocka_unit_test(a_percentage_needs_its_sign),
        cmocka_unit_test(dates_are_brought_to_utc),
        cmocka_unit_test(an_error_shows_no_login_or_query_of_a_url),
        cmocka_unit_test(printable_text_holds_no_commands),
        cmocka_unit_test(shortening_keeps_characters_whole),
        cmocka_unit_test(a_slug_is_safe_as_a_file_name),
        cmocka_unit_test(a_near_word_is_suggested_and_a_far_one_gets_the_choices),
        cmocka_unit_test(a_map_finds_what_it_was_given_as_it_grows),
        cmocka_unit_test(pairs_do_not_depend_on_their_order),
        cmocka_unit_test(lines_lose_their_mark_and_endings_but_keep_their_numbers),
    };
    return RUN_TESTS(tests);
}
