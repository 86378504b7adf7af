/* Strings: building them, lists of them, and making a stranger's text safe to show. */
#ifndef KERNLAP_BASE_TEXT_H
#define KERNLAP_BASE_TEXT_H

#include <stdbool.h>

#include "base/arena.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A string under construction. Start with `{.arena = arena}`. */
struct text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

void text_add_bytes(struct text *text, const char *bytes, size_t length);

/* The same, for a text that may grow huge: it leaves no outgrown copy behind, so earlier pointers into it
 * become invalid. All of a text's bytes must be added this way. */
void text_add_bulk(struct text *text, const char *bytes, size_t length);

void text_add(struct text *text, const char *string);
const char *text_string(const struct text *text);

struct strings {
    LIST_OF(const char *);
};

/* Splits at commas. Spaces round a name, empty names and repeats are dropped. */
struct strings strings_split(struct arena *arena, const char *list);
const char *strings_join(struct arena *arena, const struct strings *list, const char *separator);
bool strings_contain(const struct strings *list, const char *wanted);

/* In these two, NULL is the same as "". */
int text_compare(const char *a, const char *b);
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);

/* Takes no notice of case. */
bool text_ends_with(const char *text, const char *end);

/* "" for one and "s" otherwise. */
const char *plural(size_t count);

/* Removes each byte-order mark that starts a line, where a file began before it was joined to another.
 * `starts_line` says whether the first byte does. Returns the new length. */
size_t text_drop_marks(char *bytes, size_t length, bool starts_line);

bool text_is_utf8(const char *text);

/* Replaces each byte that is not part of valid UTF-8 with U+FFFD. */
const char *text_valid_utf8(struct arena *arena, const char *text);

/* One line that neither a terminal nor a CI runner reads commands from. */
const char *text_printable(struct arena *arena, const char *text);

/* Puts "***" for each occurrence of `secret`, which may be NULL. */
const char *text_hide(struct arena *arena, const char *text, const char *secret);

/* Puts "***" for the login and for the query of each URL in the text, even of one that is malformed. */
const char *text_hide_url_secrets(struct arena *arena, const char *text);

/* At most `limit` bytes of it and then "...", never cut inside a character. */
const char *text_shorten(struct arena *arena, const char *text, size_t limit);

/* Lower-case letters, digits, '_' and '-' only: fit for a file's or an artifact's name. Never empty. */
const char *text_slug(struct arena *arena, const char *text, size_t limit);

/* The choice that the word may be a slip for, or NULL. */
const char *text_nearest(const char *word, const struct strings *choices);

/* The end of a message about an unknown word: `; did you mean "x"?`, or else the choices. */
const char *text_suggest(struct arena *arena, const char *word, const struct strings *choices);

#endif
