#include "mask/masker.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "mask/shapes.h"
#include "mask/spelling.h"

enum {
    SHORTEST_DISTINCT = 8, /* fewer bytes than this turn up inside other words by chance */
    LONGEST_PIECE = 256,   /* which stays within MASK_REACH however it is escaped */
    BYTE_VALUES = UCHAR_MAX + 1,
};

struct literal {
    const char *bytes;
    size_t length;
    enum certainty certainty;
    bool is_number, whole_word;
};

struct masker {
    struct arena *arena;
    struct {
        LIST_OF(struct literal *);
    } literals;
    struct map by_bytes;
    /* A bit for each two bytes that a secret may start with. It rules out nearly every place in a text. */
    uint8_t openings[BYTE_VALUES * BYTE_VALUES / CHAR_BIT];
};

static unsigned opening_number(char first, char second) {
    return (unsigned char)first * BYTE_VALUES + (unsigned char)second;
}

static void allow_opening(struct masker *masker, char first, char second) {
    unsigned number = opening_number(first, second);
    masker->openings[number / CHAR_BIT] |= (uint8_t)(1U << number % CHAR_BIT);
}

static bool may_open(const struct masker *masker, const char *bytes) {
    unsigned number = opening_number(bytes[0], bytes[1]);
    return masker->openings[number / CHAR_BIT] >> number % CHAR_BIT & 1;
}

static void allow_prefix(void *masker, const char *prefix) {
    if (prefix[1])
        allow_opening(masker, prefix[0], prefix[1]);
    else
        for (int second = 0; second < BYTE_VALUES; second++)
            allow_opening(masker, prefix[0], (char)second);
}

static void allow_spellings(struct masker *masker, const char *secret) {
    allow_prefix(masker, secret);
    allow_opening(masker, secret[0], '\0'); /* as in UTF-16 */
    bool first_may_be_escaped = !isalnum((unsigned char)secret[0]);
    bool second_may_be_escaped = !isalnum((unsigned char)secret[1]);
    for (const char *mark = ESCAPE_MARKS; *mark; mark++) {
        if (first_may_be_escaped)
            allow_prefix(masker, (const char[]){*mark, '\0'});
        if (second_may_be_escaped)
            allow_opening(masker, secret[0], *mark);
    }
}

struct masker *masker_new(struct arena *arena) {
    struct masker *masker = ARENA_NEW(arena, struct masker);
    masker->arena = masker->by_bytes.arena = arena;
    shapes_list_prefixes(allow_prefix, masker);
    return masker;
}

static bool may_be_in_other_words(const struct literal *literal) {
    enum { SHORTEST_DISTINCT_WITH_DIGITS = 6 };
    if (literal->is_number)
        return literal->length < LONGEST_PIECE;
    bool has_digit = strpbrk(literal->bytes, "0123456789");
    return literal->length < (has_digit ? SHORTEST_DISTINCT_WITH_DIGITS : SHORTEST_DISTINCT);
}

static void add_piece(struct masker *masker, const char *start, size_t length, enum certainty certainty) {
    const char *bytes = arena_copy_bytes(masker->arena, start, length);
    struct literal *literal = map_get(&masker->by_bytes, bytes);
    if (!literal) {
        literal = ARENA_NEW(masker->arena, struct literal);
        *literal = (struct literal){.bytes = bytes, .length = length};
        literal->is_number = strspn(bytes, "0123456789.") == length;
        literal->whole_word = may_be_in_other_words(literal);
        map_add(&masker->by_bytes, bytes, literal);
        LIST_PUSH(masker->arena, &masker->literals, literal);
        allow_spellings(masker, bytes);
    }
    if (certainty > literal->certainty)
        literal->certainty = certainty;
}

/* The pieces of a long secret overlap, so that a character that one of them cuts is whole in the next. */
static void add_in_pieces(struct masker *masker, const char *secret, enum certainty certainty) {
    size_t length = strlen(secret);
    size_t piece = length < LONGEST_PIECE ? length : LONGEST_PIECE;
    for (size_t at = 0; at + piece < length; at += piece / 2)
        add_piece(masker, secret + at, piece, certainty);
    add_piece(masker, secret + length - piece, piece, certainty);
}

void masker_add(struct masker *masker, const char *secret, enum certainty certainty) {
    if (!*secret || certainty == SECRET_NOT)
        return;
    add_in_pieces(masker, secret, certainty);
    if (certainty == SECRET_SURE && strlen(secret) >= SHORTEST_DISTINCT)
        for (int bytes_before = 0; bytes_before < BASE64_GROUP; bytes_before++)
            add_in_pieces(masker, spelling_base64(masker->arena, secret, bytes_before), certainty);
}

static bool is_whole_word(const struct excerpt *text, const struct literal *literal, size_t start,
                          size_t end) {
    const char *after = text->bytes + end;
    if (!spelling_starts_word(text->bytes, start) || isalnum((unsigned char)*after))
        return false;
    bool is_fraction = start > 0 && text->bytes[start - 1] == '.';
    bool has_fraction = after[0] == '.' && isdigit((unsigned char)after[1]);
    return !literal->is_number || !(is_fraction || has_fraction);
}

static void find_literals_at(const struct masker *masker, const struct excerpt *text, size_t at,
                             struct spans *spans) {
    const char *here = text->bytes + at;
    size_t room = text->length - at;
    bool may_be_escape = *here && strchr(ESCAPE_MARKS, *here);
    EACH (item, &masker->literals) {
        const struct literal *literal = *item;
        if (literal->bytes[0] != *here && !may_be_escape)
            continue;
        struct spelling found = spelling_of(literal->bytes, literal->length, here, room);
        bool is_complete = found.secret_bytes == literal->length;
        bool is_cut = text->may_be_cut && found.text_bytes == room && found.secret_bytes >= SHORTEST_DISTINCT;
        size_t end = at + found.text_bytes;
        if ((is_complete || is_cut) && (!literal->whole_word || is_whole_word(text, literal, at, end)))
            spans_add(spans, text, (struct span){at, end, literal->certainty});
    }
}

static int compare_spans(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

void masker_find(const struct masker *masker, const struct excerpt *text, struct spans *spans) {
    spans->count = 0;
    size_t first = text->from > LONGEST_SHAPE_PREFIX ? text->from - LONGEST_SHAPE_PREFIX : 0;
    for (size_t at = first; at < text->to; at++) {
        if (!may_open(masker, text->bytes + at))
            continue;
        shapes_find_at(text, at, spans);
        if (at >= text->from)
            find_literals_at(masker, text, at, spans);
    }
    shapes_find_private_keys(text, spans);
    LIST_SORT(spans, compare_spans);
}
