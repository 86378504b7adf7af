/* The ways in which programs write a secret out. Private to this folder. */
#ifndef KERNLAP_MASK_SPELLING_H
#define KERNLAP_MASK_SPELLING_H

#include <stdbool.h>

#include "base/arena.h"

/* Every escape starts with one of these. Letters and digits are never escaped. */
#define ESCAPE_MARKS "\\%+&'\""

struct spelling {
    size_t secret_bytes, text_bytes;
};

/* How much of the secret the start of the text spells. Each character may be escaped or not, because encoders
 * disagree about which need it. */
struct spelling spelling_of(const char *secret, size_t length, const char *text, size_t room);

/* Whether `at` follows no letter or digit, other than the last of an escape or of a terminal's colour. */
bool spelling_starts_word(const char *text, size_t at);

/* With each %XX replaced by its byte. */
const char *spelling_without_percents(struct arena *arena, const char *text);

enum { BASE64_GROUP = 3 };

/* The characters that depend on the secret alone, when it is encoded after this many other bytes. */
const char *spelling_base64(struct arena *arena, const char *secret, int bytes_before);

#endif
