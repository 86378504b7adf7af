#include "trace/json_mend.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_KEY = 128, DEEPEST_MENDING = 32 };

#define SPACES " \t\r\n"

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

static const char *skip(const char *at, const char *end, const char *set) {
    while (at < end && is_one_of(*at, set))
        at++;
    return at;
}

/* Returns the quote that ends the key which starts at `at`, or NULL. */
static const char *key_end(const char *at, const char *end) {
    if (at == end || *at != '"')
        return NULL;
    size_t room = (size_t)(end - at - 1);
    return memchr(at + 1, '"', room < LONGEST_KEY ? room : LONGEST_KEY);
}

const char *json_after_key(const char *at, const char *end) {
    const char *quote = key_end(at, end);
    if (!quote)
        return NULL;
    const char *colon = skip(quote + 1, end, SPACES);
    return colon < end && *colon == ':' ? colon + 1 : NULL;
}

/* Returns where the value of an object's member ends: at the commas and brackets that lead to the next key.
 */
static const char *member_end(const char *start, const char *end) {
    for (const char *at = start; at < end; at++) {
        const char *after_gap = skip(at, end, SPACES ",]}");
        if (after_gap == at)
            continue;
        bool has_comma = memchr(at, ',', (size_t)(after_gap - at));
        if (after_gap == end || (has_comma && json_after_key(after_gap, end)))
            return at;
        at = after_gap;
    }
    return end;
}

/* Returns where an array's element ends. A string, as in ["a, b"], must have reached a quote by then. */
static const char *element_end(const char *start, const char *end) {
    bool is_string = *start == '"';
    for (const char *at = start; at < end; at++) {
        if (!is_string && is_one_of(*at, ",]}"))
            return at;
        if (is_string && at > start && *at == '"') {
            const char *next = skip(at + 1, end, SPACES);
            if (next < end && is_one_of(*next, ",]"))
                return at + 1;
        }
    }
    return end;
}

/* Returns the length of the valid escape that starts at `at`, or 0. */
static size_t escape_length(const char *at, const char *end) {
    if (end - at < 2 || *at != '\\')
        return 0;
    if (is_one_of(at[1], "\"\\/bfnrt"))
        return 2;
    const size_t unicode_length = strlen("\\u0000");
    if (at[1] != 'u' || (size_t)(end - at) < unicode_length)
        return 0;
    for (size_t i = 2; i < unicode_length; i++)
        if (!isxdigit((unsigned char)at[i]))
            return 0;
    return unicode_length;
}

static void add_string(struct text *mended, const char *at, const char *end) {
    while (end > at && is_one_of(end[-1], SPACES))
        end--;
    if (at < end && *at == '"')
        at++;
    if (at < end && end[-1] == '"')
        end--;
    text_add(mended, "\"");
    while (at < end) {
        size_t escape = escape_length(at, end);
        if (!escape && is_one_of(*at, "\"\\"))
            text_add(mended, "\\");
        size_t length = escape ? escape : 1;
        text_add_bytes(mended, (unsigned char)*at < ' ' ? " " : at, length);
        at += length;
    }
    text_add(mended, "\"");
}

const char *json_mend_object(struct text *mended, const char *at, const char *end) {
    char closers[DEEPEST_MENDING] = {'}'};
    size_t depth = 1;
    bool is_first = true;
    text_add(mended, "{");
    while (depth) {
        at = skip(at, end, SPACES ",");
        if (at == end)
            return NULL;
        if (is_one_of(*at, "]}")) {
            if (*at != closers[--depth])
                return NULL;
            text_add_bytes(mended, at++, 1);
            is_first = false;
            continue;
        }
        text_add(mended, is_first ? "" : ",");

        bool in_object = closers[depth - 1] == '}';
        if (in_object) {
            const char *value = json_after_key(at, end);
            if (!value)
                return NULL;
            add_string(mended, at, key_end(at, end) + 1);
            text_add(mended, ":");
            at = skip(value, end, SPACES);
        }

        is_first = at < end && is_one_of(*at, "[{");
        if (is_first) {
            if (depth == DEEPEST_MENDING)
                return NULL;
            closers[depth++] = *at == '[' ? ']' : '}';
            text_add_bytes(mended, at++, 1);
        } else {
            const char *value_end = in_object ? member_end(at, end) : element_end(at, end);
            add_string(mended, at, value_end);
            at = value_end;
        }
    }
    return at;
}
