#include "mask/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

/* A quote in JSON that is itself inside a JSON string has three. */
enum { MOST_BACKSLASHES = 3 };

static const struct {
    char character;
    const char *escape;
} named_escapes[] = {
    {'\\', "\\\\"}, {'\t', "\\t"}, {'"', "\"\""}, {'\'', "'\\''"}, {' ', "+"}, {'&', "&amp;"},
};

/* The number that `digits` hexadecimal digits after `mark` give, or -1. */
static long hex_after(const char *mark, size_t digits, const char *text, size_t room) {
    size_t start = strlen(mark);
    if (room < start + digits || memcmp(text, mark, start) != 0)
        return -1;
    long number = 0;
    for (size_t i = start; i < start + digits; i++) {
        int digit = tolower((unsigned char)text[i]);
        if (!isxdigit(digit))
            return -1;
        number = number * 16 + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return number;
}

/* JSON's \u00e9, or two of them for a character beyond 16 bits. */
static struct spelling unicode_escape(const char *secret, size_t length, const char *text, size_t room) {
    enum { ESCAPE_BYTES = 6 };
    unsigned char lead = (unsigned char)secret[0];
    size_t bytes = 1 + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    long written = hex_after("\\u", 4, text, room);
    if (written < 0 || bytes > length)
        return (struct spelling){0};
    long code = bytes == 1 ? lead : lead & (0x7f >> bytes);
    for (size_t i = 1; i < bytes; i++)
        code = code << 6 | (secret[i] & 0x3f);
    if (written == code)
        return (struct spelling){bytes, ESCAPE_BYTES};
    long second = hex_after("\\u", 4, text + ESCAPE_BYTES, room - ESCAPE_BYTES);
    bool is_pair =
        code > 0xffff && written == 0xd800 + ((code - 0x10000) >> 10) && second == 0xdc00 + (code & 0x3ff);
    return is_pair ? (struct spelling){bytes, (size_t)2 * ESCAPE_BYTES} : (struct spelling){0};
}

/* The secret's first character, if the text starts with an escape for it. */
static struct spelling escape_of(const char *secret, size_t length, const char *text, size_t room) {
    unsigned char character = (unsigned char)secret[0];
    if (isalnum(character))
        return (struct spelling){0};
    for (size_t i = 0; i < COUNT_OF(named_escapes); i++) {
        const char *escape = named_escapes[i].escape;
        if (named_escapes[i].character == secret[0] && strlen(escape) <= room &&
            memcmp(text, escape, strlen(escape)) == 0)
            return (struct spelling){1, strlen(escape)};
    }
    if (hex_after("%", 2, text, room) == character)
        return (struct spelling){1, 3};
    if (hex_after("\\x", 2, text, room) == character)
        return (struct spelling){1, 4};
    size_t backslashes = 0;
    while (backslashes < MOST_BACKSLASHES && backslashes < room && text[backslashes] == '\\')
        backslashes++;
    if (backslashes && backslashes < room && text[backslashes] == secret[0])
        return (struct spelling){1, backslashes + 1};
    return unicode_escape(secret, length, text, room);
}

struct spelling spelling_of(const char *secret, size_t length, const char *text, size_t room) {
    struct spelling so_far = {0};
    while (so_far.secret_bytes < length && so_far.text_bytes < room) {
        bool is_utf16_padding = so_far.text_bytes && !text[so_far.text_bytes];
        size_t at = so_far.text_bytes + is_utf16_padding;
        const char *wanted = secret + so_far.secret_bytes;
        struct spelling next = escape_of(wanted, length - so_far.secret_bytes, text + at, room - at);
        if (!next.secret_bytes && at < room && text[at] == *wanted)
            next = (struct spelling){1, 1};
        if (!next.secret_bytes)
            break;
        so_far = (struct spelling){so_far.secret_bytes + next.secret_bytes, at + next.text_bytes};
    }
    /* A secret may itself hold what looks like an escape. */
    if (so_far.secret_bytes < length && length <= room && memcmp(text, secret, length) == 0)
        return (struct spelling){length, length};
    return so_far;
}

static bool follows_colour(const char *text, size_t at) {
    enum { LONGEST_COLOUR = 24 };
    if (text[at - 1] != 'm')
        return false;
    size_t start = at - 1;
    while (start > 0 && at - start < LONGEST_COLOUR &&
           (isdigit((unsigned char)text[start - 1]) || text[start - 1] == ';'))
        start--;
    return start > 0 && text[start - 1] == '[';
}

bool spelling_starts_word(const char *text, size_t at) {
    if (at == 0 || !isalnum((unsigned char)text[at - 1]))
        return true;
    bool follows_backslash_escape = at >= 2 && text[at - 2] == '\\';
    bool follows_percent_escape = at >= 3 && hex_after("%", 2, text + at - 3, 3) >= 0;
    return follows_backslash_escape || follows_percent_escape || follows_colour(text, at);
}

const char *spelling_without_percents(struct arena *arena, const char *text) {
    struct text plain = {.arena = arena};
    for (const char *end = text + strlen(text); text < end;) {
        long byte = hex_after("%", 2, text, (size_t)(end - text));
        text_add_bytes(&plain, byte > 0 ? &(char){(char)byte} : text, 1);
        text += byte > 0 ? 3 : 1;
    }
    return text_string(&plain);
}

const char *spelling_base64(struct arena *arena, const char *secret, int bytes_before) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { LETTER_BITS = 6 };
    size_t length = strlen(secret), count = 0;
    char *encoded = arena_alloc(arena, 2 * length + 1, 1);
    size_t shared_bits = (LETTER_BITS - (size_t)bytes_before * CHAR_BIT % LETTER_BITS) % LETTER_BITS;
    for (size_t bit = shared_bits; bit + LETTER_BITS <= length * CHAR_BIT; bit += LETTER_BITS) {
        const unsigned char *bytes = (const unsigned char *)secret + bit / CHAR_BIT;
        unsigned two_bytes = (unsigned)bytes[0] << CHAR_BIT | bytes[1];
        encoded[count++] = alphabet[two_bytes >> (2 * CHAR_BIT - LETTER_BITS - bit % CHAR_BIT) & 0x3f];
    }
    return encoded;
}
