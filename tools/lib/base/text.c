#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "base/map.h"

void text_add_bytes(struct text *text, const char *bytes, size_t length) {
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * text->length + length + 1;
        char *larger = arena_alloc(text->arena, text->capacity, 1);
        text->bytes = text->bytes ? memcpy(larger, text->bytes, text->length) : larger;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add_bulk(struct text *text, const char *bytes, size_t length) {
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * text->length + length + 1;
        text->bytes = arena_resize(text->arena, text->bytes, text->capacity);
    }
    text_add_bytes(text, bytes, length);
}

void text_add(struct text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

struct strings strings_split(struct arena *arena, const char *list) {
    struct strings names = {0};
    struct map seen = {.arena = arena};
    while (*list) {
        list += strspn(list, ", \t\r\n");
        size_t length = strcspn(list, ","), kept = length;
        while (kept && isspace((unsigned char)list[kept - 1]))
            kept--;
        char *name = arena_copy_bytes(arena, list, kept);
        if (kept && map_add(&seen, name, name))
            LIST_PUSH(arena, &names, name);
        list += length;
    }
    return names;
}

const char *strings_join(struct arena *arena, const struct strings *list, const char *separator) {
    struct text joined = {.arena = arena};
    for (size_t i = 0; i < list->count; i++) {
        text_add(&joined, i ? separator : "");
        text_add(&joined, list->items[i]);
    }
    return text_string(&joined);
}

bool strings_contain(const struct strings *list, const char *wanted) {
    EACH (item, list)
        if (text_equal(*item, wanted))
            return true;
    return false;
}

int text_compare(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "");
}

bool text_equal(const char *a, const char *b) {
    return text_compare(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

size_t text_drop_marks(char *bytes, size_t length, bool starts_line) {
    const size_t mark_length = strlen(BYTE_ORDER_MARK);
    if (!length || !memchr(bytes, BYTE_ORDER_MARK[0], length))
        return length;
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        if (starts_line && length - at >= mark_length &&
            memcmp(bytes + at, BYTE_ORDER_MARK, mark_length) == 0) {
            at += mark_length;
            starts_line = false;
        } else {
            starts_line = bytes[at] == '\n' || bytes[at] == '\r';
            bytes[kept++] = bytes[at++];
        }
    }
    return kept;
}

/* The length of the valid character at `bytes`, or 0. */
static size_t character_length(const unsigned char *bytes) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

bool text_is_utf8(const char *text) {
    for (size_t length; *text; text += length)
        if (!(length = character_length((const unsigned char *)text)))
            return false;
    return true;
}

const char *text_valid_utf8(struct arena *arena, const char *text) {
    struct text valid = {.arena = arena};
    while (*text) {
        size_t length = character_length((const unsigned char *)text);
        if (length)
            text_add_bytes(&valid, text, length);
        else
            text_add(&valid, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    return text_string(&valid);
}

const char *text_printable(struct arena *arena, const char *text) {
    struct text safe = {.arena = arena};
    for (const char *at = text_valid_utf8(arena, text); *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\t' || byte == '\n' || byte == '\r')
            text_add(&safe, " ");
        else if (byte < 0x20 || byte == 0x7f)
            text_add(&safe, arena_printf(arena, "\\x%02x", byte));
        else if (byte == 0xc2 && (unsigned char)at[1] < 0xa0) /* a C1 control */
            text_add(&safe, arena_printf(arena, "\\x%02x", (unsigned char)*++at));
        else if (text_starts_with(at, "#[") && safe.length && safe.bytes[safe.length - 1] == '#')
            text_add(&safe, "# "); /* GitHub's runner obeys "##[" anywhere in a line */
        else
            text_add_bytes(&safe, at, 1);
    }
    return text_string(&safe);
}

const char *text_hide(struct arena *arena, const char *text, const char *secret) {
    struct text hidden = {.arena = arena};
    for (const char *found; secret && *secret && (found = strstr(text, secret));
         text = found + strlen(secret)) {
        text_add_bytes(&hidden, text, (size_t)(found - text));
        text_add(&hidden, "***");
    }
    text_add(&hidden, text);
    return hidden.bytes;
}

/* The '@' that ends a login, or NULL. A password may hold any character unescaped, so after a colon the last
 * '@' counts, wherever it is. */
static const char *end_of_login(const char *start, size_t length) {
    size_t authority = strcspn(start, "/?#");
    authority = authority < length ? authority : length;
    const char *colon = memchr(start, ':', authority);
    bool is_port = colon && colon + 1 + strspn(colon + 1, "0123456789") == start + authority;
    return memrchr(start, '@', colon && !is_port ? length : authority);
}

const char *text_hide_url_secrets(struct arena *arena, const char *text) {
    struct text hidden = {.arena = arena};
    for (const char *found; (found = strstr(text, "://"));) {
        const char *start = found + strlen("://"), *end = start + strcspn(start, " \t\r\n");
        while (end > start && strchr(":;,\"')", end[-1])) /* the sentence's own */
            end--;
        text_add_bytes(&hidden, text, (size_t)(start - text));
        const char *at_sign = end_of_login(start, (size_t)(end - start));
        if (at_sign) {
            text_add(&hidden, "***");
            start = at_sign;
        }
        const char *query = memchr(start, '?', (size_t)(end - start));
        text_add_bytes(&hidden, start, (size_t)((query ? query : end) - start));
        text_add(&hidden, query ? "?***" : "");
        text = end;
    }
    text_add(&hidden, text);
    return hidden.bytes;
}

const char *text_shorten(struct arena *arena, const char *text, size_t limit) {
    if (strlen(text) <= limit)
        return text;
    while (limit && (text[limit] & 0xc0) == 0x80)
        limit--;
    return arena_printf(arena, "%.*s...", (int)limit, text);
}

const char *text_slug(struct arena *arena, const char *text, size_t limit) {
    char *slug = arena_alloc(arena, limit + 1, 1);
    size_t length = 0;
    for (; *text && length < limit; text++) {
        if (isalnum((unsigned char)*text) || *text == '_')
            slug[length++] = (char)tolower((unsigned char)*text);
        else if (length && slug[length - 1] != '-')
            slug[length++] = '-';
    }
    if (length && slug[length - 1] == '-')
        slug[--length] = '\0';
    return length ? slug : "x";
}

enum { LONGEST_WORD = 64, MOST_CHOICES_SHOWN = 20 };

/* Insertions, deletions, changes and swaps of neighbours that turn one word into the other. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (tolower(a[i - 1]) != tolower(b[j - 1]));
                int gap = (cost[i - 1][j] < cost[i][j - 1] ? cost[i - 1][j] : cost[i][j - 1]) + 1;
                best = gap < best ? gap : best;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = (unsigned char)best;
        }
    return cost[rows][columns];
}

/* A bit for each letter, whatever its case. Other bytes share those bits. */
static uint32_t letters_of(const char *word) {
    uint32_t letters = 0;
    for (; *word; word++)
        letters |= UINT32_C(1) << (*word & 31);
    return letters;
}

static bool has_fewer_bits(uint32_t bits, size_t limit) {
    for (; bits && limit; limit--)
        bits &= bits - 1;
    return limit > 0;
}

const char *text_nearest(const char *word, const struct strings *choices) {
    const char *nearest = NULL;
    const uint32_t letters = letters_of(word);
    size_t least = strlen(word) / 3 + 1;
    EACH (choice, choices) {
        /* Readers ask this of every row. Each letter that only one of the words has costs an edit, which
         * rules out most choices at little cost. */
        const uint32_t other = letters_of(*choice);
        if (!has_fewer_bits(letters & ~other, least) || !has_fewer_bits(other & ~letters, least))
            continue;
        size_t distance = edit_distance(word, *choice);
        if (distance < least) {
            least = distance;
            nearest = *choice;
        }
    }
    return nearest;
}

const char *text_suggest(struct arena *arena, const char *word, const struct strings *choices) {
    const char *nearest = text_nearest(word, choices);
    if (nearest)
        return arena_printf(arena, "; did you mean \"%s\"?", nearest);
    if (!choices->count)
        return "";
    struct strings shown = *choices;
    shown.count = shown.count > MOST_CHOICES_SHOWN ? MOST_CHOICES_SHOWN : shown.count;
    return arena_printf(arena, "; choose from %s%s", strings_join(arena, &shown, ", "),
                        shown.count < choices->count ? ", ..." : "");
}
