/* What people type: quantities, names and command lines. */
#include <math.h>
#include <string.h>

#include "../properties.h"
#include "base/clock.h"
#include "base/options.h"
#include "base/quantity.h"
#include "formats/csv.h"
#include "targets.h"

static void try_duration(struct trial *trial, const char *word) {
    double seconds, again;
    if (refused(trial, duration_parse(&seconds, word, &trial->err), NULL))
        return;
    REQUIRE_THAT(seconds >= 0 && seconds <= LONGEST_DURATION, word);
    REQUIRE_SUCCESS(trial, duration_parse(&again, duration_text(trial->arena, seconds), &trial->err));
    REQUIRE_THAT(fabs(again - seconds) <= 0.05 * seconds + 0.0006, word);
}

static void try_date(struct trial *trial, const char *word) {
    int64_t date, again;
    if (refused(trial, date_parse(&date, word, &trial->err), NULL))
        return;
    REQUIRE_SUCCESS(trial, date_parse(&again, date_text(trial->arena, date), &trial->err));
    REQUIRE_THAT(date > 0 && again == date, word);
}

/* Each line is tried as every kind. */
void fuzz_quantities(struct trial *trial) {
    for (const char *word; (word = strsep(&trial->rest.bytes, "\n"));) {
        double number;
        int count;
        try_duration(trial, word);
        try_date(trial, word);
        if (!refused(trial, percent_parse(&number, word, &trial->err), NULL))
            REQUIRE_THAT(isfinite(number) && number > 0, word);
        if (!refused(trial, count_parse(&count, word, 1, 1000, &trial->err), NULL))
            REQUIRE_THAT(count >= 1 && count <= 1000, word);
        for (const char *mark = ".,"; *mark; mark++)
            REQUIRE_THAT(!csv_number(&number, word, *mark) || isfinite(number), word);
        REQUIRE_THAT(unit_seconds(word) <= 0 || unit_direction(word) == BETTER_LOWER, word);
    }
}

void fuzz_text(struct trial *trial) {
    struct arena *arena = trial->arena;
    const char *text = trial->whole, *valid = text_valid_utf8(arena, text);
    require_json(codec_quote(arena, text));
    REQUIRE(text_is_utf8(valid) && text_is_utf8(text) == text_equal(text, valid));
    const char *hidden = text_hide_url_secrets(arena, text);
    REQUIRE_THAT(strstr(text, "://") || text_equal(text, hidden), hidden);
    REQUIRE(text_is_utf8(text_shorten(arena, valid, strlen(valid) / 2)));
    const char *printable = text_printable(arena, text), *slug = text_slug(arena, text, 20);
    REQUIRE_THAT(text_is_utf8(printable) && !strpbrk(printable, "\r\n\x1b") && !strstr(printable, "##["),
                 printable);
    REQUIRE_THAT(*slug && strlen(slug) <= 20 && !slug[strspn(slug, "abcdefghijklmnopqrstuvwxyz0123456789_-")],
                 slug);
    struct strings names = strings_split(arena, valid);
    EACH (name, &names)
        REQUIRE_THAT(**name && !strchr(*name, ','), *name);
    if (names.count) {
        struct strings others = {names.items + 1, names.count - 1, 0};
        REQUIRE(text_is_utf8(text_suggest(arena, names.items[0], &others)));
    }
}

struct settings {
    bool flag;
    const char *text;
    int count;
    double duration;
    struct number percent;
    struct strings names, repeated;
};

#define OPTION(name, kind)                                                                                   \
    { #name, "VALUE", OPTION_##kind, offsetof(struct settings, name), "help" }

/* A word a line. */
void fuzz_options(struct trial *trial) {
    static const struct option_spec options[] = {
        OPTION(flag, FLAG),       OPTION(text, TEXT),   OPTION(count, COUNT),      OPTION(duration, DURATION),
        OPTION(percent, PERCENT), OPTION(names, NAMES), OPTION(repeated, REPEATED)};
    static const struct command_spec command = {
        .name = "tool", .usage = "FILE", .about = "", .options = options, .option_count = COUNT_OF(options)};
    struct {
        LIST_OF(char *);
    } words = {0};
    LIST_PUSH(trial->arena, &words, arena_copy(trial->arena, command.name));
    for (char *word; (word = strsep(&trial->rest.bytes, "\n"));)
        LIST_PUSH(trial->arena, &words, word);
    struct settings settings = {.text = "usual", .count = 1, .duration = 1};
    struct strings operands = {0};
    int result = options_parse(trial->arena, &command, (int)words.count, words.items, &settings, &operands,
                               &trial->err);
    if (refused(trial, result, "-"))
        return;
    REQUIRE(*settings.text && settings.count >= 1 && settings.duration > 0 && operands.count < words.count);
    REQUIRE(settings.percent.known == (settings.percent.value > 0));
}
